// As read/lock, with no lock.
MATCH (c:StarCollection {name: $collection})
RETURN properties(c) AS header,
  COLLECT {
    MATCH (w:StarWork {collection: $collection}) WHERE w.token IS NOT NULL
    RETURN [w.token, w.beat, w.pause]
  } AS claims,
  datetime.realtime().epochMillis AS now
