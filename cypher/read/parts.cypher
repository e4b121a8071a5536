// For verify: each topic and subtopic, with the ids of the groups that it is linked to as a part.
CALL () {
  MATCH (g:StarTopic {collection: $collection}) WHERE g.id IS NOT NULL RETURN g
  UNION ALL
  MATCH (g:StarSubtopic {collection: $collection}) WHERE g.id IS NOT NULL RETURN g
}
RETURN g.id AS id, [(g)-[:PART_OF]->(p:StarArea|StarTopic) | p.id] AS parents
