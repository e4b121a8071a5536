// Deletes an emptied collection's own node, and its claim.
MATCH (c:StarCollection {name: $collection})
OPTIONAL MATCH (w:StarWork {collection: $collection})
DETACH DELETE c, w
