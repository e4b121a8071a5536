// Sets the properties in $header on the collection's own node.
MATCH (c:StarCollection {name: $collection})
SET c += $header
