// Every member of the star whose center is $id, closest first, and whether it is their home.
MATCH (c:StarDocument:StarCenter {collection: $collection, id: $id})
CALL (c) {
  RETURN c AS carrier, 1.0 AS similarity
  UNION ALL
  MATCH (c)-[r:SIMILAR]-(carrier:StarDocument)
  RETURN carrier, r.weight AS similarity
}
MATCH (carrier)<-[:DUPLICATE_OF*0..1]-(d:StarDocument)
RETURN d.id AS id, similarity, d.star = c.id AS home, coalesce(d.title, left(d.text, 80)) AS title
ORDER BY similarity DESC, id
