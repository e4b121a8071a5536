// The groups $ids and their parts; with $areas, all areas too.
CALL () {
  UNWIND $ids AS id
  CALL (id) {
    MATCH (g:StarArea {collection: $collection, id: id}) RETURN g
    UNION ALL
    MATCH (g:StarTopic {collection: $collection, id: id}) RETURN g
    UNION ALL
    MATCH (g:StarSubtopic {collection: $collection, id: id}) RETURN g
  }
  UNWIND [g] + [(g)<-[:PART_OF]-(p:StarTopic|StarSubtopic) | p] AS one
  RETURN one
  UNION
  MATCH (one:StarArea {collection: $collection}) WHERE $areas AND one.id IS NOT NULL
  RETURN one
}
RETURN collect(one {.id, .layer, .parent, .label, .size, ._words}) AS groups
