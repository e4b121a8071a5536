// Locks $collection and extends its lease by $span milliseconds. No row unless $owner holds it.
MATCH (c:StarCollection {name: $collection})
SET c._lock = true
REMOVE c._lock
WITH c WHERE c._owner = $owner
SET c._lease = datetime.realtime().epochMillis + $span
RETURN c.version AS version
