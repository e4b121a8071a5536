// Deletes $profile with its judgements and deliveries.
CALL () {
  MATCH (n:StarProfile {collection: $collection, name: $profile}) RETURN n
  UNION ALL
  MATCH (n:StarJudgement {collection: $collection, profile: $profile}) WHERE n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:StarDelivery {collection: $collection, profile: $profile}) WHERE n.position IS NOT NULL
  RETURN n
}
DETACH DELETE n
