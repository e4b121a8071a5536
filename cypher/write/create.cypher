// Makes $collection with the properties in $header, unless it exists. Its claim's node is made now,
// so that a server which allows no more nodes still lets it be dropped.
MERGE (c:StarCollection {name: $collection})
ON CREATE SET c += $header
MERGE (:StarWork {collection: $collection})
