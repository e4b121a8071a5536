// The copies, the $limit nearest neighbours and the stars of document $id. Each star comes with
// its other satellites' similarities to the center, and how many copies each stands for.
MATCH (d:StarDocument {collection: $collection, id: $id})
WITH d, coalesce([(d)-[:DUPLICATE_OF]->(o:StarDocument) | o][0], d) AS carrier
CALL (carrier) {
  MATCH (carrier)-[r:SIMILAR]-(n:StarDocument)
  WITH r, n ORDER BY r.weight DESC, n.id
  RETURN collect({id: n.id, similarity: r.weight})[..$limit] AS nearest,
    collect(CASE WHEN n:StarCenter THEN {center: n, similarity: r.weight} END) AS around
}
WITH d, carrier, nearest,
  CASE WHEN carrier:StarCenter THEN [{center: carrier, similarity: 1.0}] ELSE around END AS stars
CALL (stars, carrier) {
  UNWIND stars AS star
  WITH star.center AS c, star.similarity AS similarity, carrier
  RETURN collect({
    star: c.id, size: c.degree + 1, similarity: similarity,
    fellows: [(c)-[r:SIMILAR]-(m:StarDocument) WHERE m <> carrier
      | [r.weight, 1 + COUNT { (m)<-[:DUPLICATE_OF]-() }]]
  }) AS described
}
RETURN nearest, described AS stars,
  [id IN [carrier.id] + [(carrier)<-[:DUPLICATE_OF]-(o:StarDocument) | o.id] WHERE id <> d.id]
    AS copies
