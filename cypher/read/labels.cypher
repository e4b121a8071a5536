// The label, and the user's name if any, of the topics $ids.
UNWIND $ids AS id
MATCH (t:StarTopic {collection: $collection, id: id})
RETURN id, t.label AS label, t.name AS name
