// Makes $collection with the properties in $header, unless it exists.
MERGE (c:StarCollection {name: $collection})
ON CREATE SET c += $header
