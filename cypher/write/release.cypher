// Ends the claim. A collection that was made for it, and has had no commit, goes too.
MATCH (w:StarWork {collection: $collection})
DELETE w
WITH 1 AS done
MATCH (c:StarCollection {name: $collection, version: 0})
DETACH DELETE c
