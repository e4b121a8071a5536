// Makes or updates $profile: sets its $properties, deletes the judgements of the ids $forgotten,
// and stores the $judgements. A document that is judged again keeps its position.
MERGE (p:StarProfile {collection: $collection, name: $profile})
SET p += $properties
WITH p
CALL () {
  UNWIND $forgotten AS id
  MATCH (j:StarJudgement {collection: $collection, profile: $profile, id: id})
  DETACH DELETE j
}
CALL () {
  UNWIND $judgements AS given
  MERGE (j:StarJudgement {collection: $collection, profile: $profile, id: given.id})
  SET j += given {.*, position: coalesce(j.position, given.position)}
}
RETURN p.name AS name
