// The $limit largest stars. A degree counts copies, so a star's size is its center's degree plus 1.
MATCH (c:StarCenter {collection: $collection})
WHERE c.degree >= 0
WITH c ORDER BY c.degree DESC, c.id LIMIT toInteger($limit)
MATCH (c)-[:IN_TOPIC]->(t:StarTopic)
RETURN c.id AS star, c.degree + 1 AS size, t.id AS topic, t.label AS label,
  coalesce(c.title, left(c.text, 80)) AS title
ORDER BY size DESC, star
