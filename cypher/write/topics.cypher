// For a migration: gives each document of $moves, an id and a topic, that topic's id.
UNWIND $moves AS move
MATCH (d:StarDocument {collection: $collection, id: move[0]})
USING INDEX d:StarDocument(collection, id)
SET d.topic = move[1]
