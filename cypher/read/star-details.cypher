// For the stars $ids: how many documents call each home, and its $sample closest satellites.
UNWIND $ids AS id
MATCH (c:StarDocument {collection: $collection, id: id})
USING INDEX c:StarDocument(collection, id)
CALL (c) {
  MATCH (c)-[r:SIMILAR]-(m:StarDocument)
  WITH c, r, m ORDER BY r.weight DESC, m.id
  RETURN collect(m.id)[..$sample] AS closest,
    sum(CASE WHEN m.star = c.id THEN 1 + COUNT { (m)<-[:DUPLICATE_OF]-() } ELSE 0 END) AS others
}
RETURN id, closest, others + 1 + COUNT { (c)<-[:DUPLICATE_OF]-() } AS home
