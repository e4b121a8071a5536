// The stars that document $id is in, its home first.
MATCH (d:StarDocument {collection: $collection, id: $id})-[:DUPLICATE_OF*0..1]->(carrier:StarDocument)
CALL (carrier) {
  WITH carrier WHERE carrier:StarCenter
  RETURN carrier AS c, 1.0 AS similarity
  UNION ALL
  MATCH (carrier)-[r:SIMILAR]-(c:StarCenter)
  RETURN c, r.weight AS similarity
}
RETURN c.id AS star, similarity, d.star = c.id AS home, c.degree + 1 AS size,
  coalesce(c.title, left(c.text, 80)) AS title
ORDER BY similarity DESC, star
