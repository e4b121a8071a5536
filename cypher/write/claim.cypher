// Gives the claim to the collection's big work to $token, and puts the collection in a $state.
MATCH (c:StarCollection {name: $collection})
SET c.state = $state
MERGE (w:StarWork {collection: $collection})
SET w.token = $token, w.beat = datetime.realtime().epochMillis, w.pause = 0
