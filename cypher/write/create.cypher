// As read/lock, but a missing $collection is made, with the properties in $header.
MERGE (c:StarCollection {name: $collection})
ON CREATE SET c += $header
SET c._lock = true
REMOVE c._lock
RETURN properties(c) AS header, coalesce(c._lease, 0) > timestamp() AS leased
