// Sets the $properties of $profile, stores its $deliveries, and deletes those before $oldest.
MATCH (p:StarProfile {collection: $collection, name: $profile})
SET p += $properties
WITH p
CALL () {
  UNWIND $deliveries AS given
  CREATE (d:StarDelivery {collection: $collection, profile: $profile})
  SET d += given
}
CALL () {
  MATCH (d:StarDelivery {collection: $collection, profile: $profile}) WHERE d.position < $oldest
  DETACH DELETE d
}
RETURN p.name AS name
