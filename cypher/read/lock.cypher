// Locks $collection without changing it, and only then reads its header, its claim and the clock.
MATCH (c:StarCollection {name: $collection})
SET c._lock = true
REMOVE c._lock
RETURN properties(c) AS header,
  COLLECT {
    MATCH (w:StarWork {collection: $collection}) WHERE w.token IS NOT NULL
    RETURN [w.token, w.beat, w.pause]
  } AS claims,
  datetime.realtime().epochMillis AS now
