// Asks big work to take no step for some $milliseconds.
MATCH (w:StarWork {collection: $collection})
SET w.pause = datetime.realtime().epochMillis + $milliseconds
