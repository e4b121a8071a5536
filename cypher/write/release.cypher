// Ends the claim. A collection that was made for it, and has had no commit, goes too.
MATCH (w:StarWork {collection: $collection})
REMOVE w.token, w.beat, w.pause
WITH w
MATCH (c:StarCollection {name: $collection, version: 0})
DETACH DELETE c, w
