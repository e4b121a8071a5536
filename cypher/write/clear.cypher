// Deletes at most $limit nodes with $label (if $after is set, of later versions); counts them.
// Labels are spelled out because a dynamic one would scan the user's nodes too.
CALL () {
  MATCH (n:StarStaged {collection: $collection}) WHERE $label = 'StarStaged' RETURN n
  UNION ALL
  MATCH (n:StarSubtopic {collection: $collection}) WHERE $label = 'StarSubtopic' RETURN n
  UNION ALL
  MATCH (n:StarArea {collection: $collection}) WHERE $label = 'StarArea' RETURN n
  UNION ALL
  MATCH (n:StarTopic {collection: $collection}) WHERE $label = 'StarTopic' RETURN n
  UNION ALL
  MATCH (n:StarEvent {collection: $collection}) WHERE $label = 'StarEvent' RETURN n
  UNION ALL
  MATCH (n:StarChange {collection: $collection}) WHERE $label = 'StarChange' RETURN n
  UNION ALL
  MATCH (n:StarFit {collection: $collection}) WHERE $label = 'StarFit' RETURN n
  UNION ALL
  MATCH (n:StarProfile {collection: $collection}) WHERE $label = 'StarProfile' RETURN n
  UNION ALL
  MATCH (n:StarJudgement {collection: $collection}) WHERE $label = 'StarJudgement' RETURN n
  UNION ALL
  MATCH (n:StarDelivery {collection: $collection}) WHERE $label = 'StarDelivery' RETURN n
}
WITH n WHERE $after IS NULL OR n.version > $after
WITH n LIMIT $limit
DETACH DELETE n
RETURN count(*) AS deleted
