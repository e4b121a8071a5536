// For the groups $ids: their stars, their documents' times, and at most $typical typical ones.
// If those have all gone since the group was described, any one stands in.
UNWIND $ids AS id
CALL (id) {
  MATCH (g:StarArea {collection: $collection, id: id}) RETURN g
  UNION ALL
  MATCH (g:StarTopic {collection: $collection, id: id}) RETURN g
  UNION ALL
  MATCH (g:StarSubtopic {collection: $collection, id: id}) RETURN g
}
CALL (g) {
  MATCH (g)<-[:PART_OF*0..1]-(part)<-[:IN_TOPIC|IN_SUBTOPIC]-(d:StarDocument)
  WHERE part = g OR part:StarTopic
  RETURN sum(CASE WHEN d:StarCenter THEN 1 ELSE 0 END) AS stars, min(d.id) AS first,
    collect(d.date.epochSeconds) AS times, collect(CASE WHEN d.date IS NULL THEN d._at END) AS added
}
CALL (g, first) {
  WITH coalesce(g._typical, []) AS typical
  UNWIND typical + CASE WHEN first IN typical THEN [] ELSE [first] END AS key
  MATCH (d:StarDocument {collection: $collection, id: key})
  USING INDEX d:StarDocument(collection, id)
  WHERE g.id IN d.topic_path
  WITH collect(d) AS found, typical
  WITH [d IN found WHERE d.id IN typical OR size(found) = 1][..$typical] AS shown
  UNWIND shown AS d
  RETURN collect(d {.id, .title, text: CASE WHEN d.title IS NULL THEN left(d.text, 4000) END}) AS typical
}
RETURN id, stars, typical, times, added
