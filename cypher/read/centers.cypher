// The centers of the $limit largest stars; with a $topic, of those that are listed under it.
MATCH (c:StarCenter {collection: $collection})
WHERE c.degree IS NOT NULL AND ($topic IS NULL OR $topic IN c.topic_path)
WITH c ORDER BY c.degree DESC, c.id LIMIT $limit
RETURN collect(c.id) AS ids
