// Deletes an emptied collection's own node, if $owner still holds its lease.
MATCH (c:StarCollection {name: $collection})
SET c._lock = true
REMOVE c._lock
WITH c WHERE c._owner = $owner
DETACH DELETE c
