// The label, the user's name if any, and the layer of the groups $ids.
UNWIND $ids AS id
CALL (id) {
  MATCH (g:StarArea {collection: $collection, id: id}) RETURN g
  UNION ALL
  MATCH (g:StarTopic {collection: $collection, id: id}) RETURN g
  UNION ALL
  MATCH (g:StarSubtopic {collection: $collection, id: id}) RETURN g
}
RETURN id, g.label AS label, g.name AS name, g.layer AS layer
