// The groups of the $layers, largest first; with their anchors only if $anchors.
CALL () {
  MATCH (g:StarArea {collection: $collection}) WHERE 0 IN $layers AND g.id IS NOT NULL
  RETURN g, 'area' AS layer
  UNION ALL
  MATCH (g:StarTopic {collection: $collection}) WHERE 1 IN $layers AND g.id IS NOT NULL
  RETURN g, 'topic' AS layer
  UNION ALL
  MATCH (g:StarSubtopic {collection: $collection}) WHERE 2 IN $layers AND g.id IS NOT NULL
  RETURN g, 'subtopic' AS layer
}
WITH g, layer ORDER BY g.size DESC, g.id
RETURN collect(g {
  .id, layer, .parent, .label, .name, .size, ._born, ._words, ._typical, ._described,
  _anchor: CASE WHEN $anchors THEN g._anchor END
}) AS groups
