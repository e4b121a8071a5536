// Locks $collection without changing it, and only then reads its header.
MATCH (c:StarCollection {name: $collection})
SET c._lock = true
REMOVE c._lock
RETURN properties(c) AS header, coalesce(c._lease, 0) > timestamp() AS leased
