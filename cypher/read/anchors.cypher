// The id and the anchor of each group that the user has named.
CALL () {
  MATCH (g:StarArea {collection: $collection}) WHERE g.id IS NOT NULL RETURN g
  UNION ALL
  MATCH (g:StarTopic {collection: $collection}) WHERE g.id IS NOT NULL RETURN g
  UNION ALL
  MATCH (g:StarSubtopic {collection: $collection}) WHERE g.id IS NOT NULL RETURN g
}
WITH g WHERE g.name IS NOT NULL
RETURN g.id AS id, g._anchor AS anchor
