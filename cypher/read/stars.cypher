// The centers $ids, each with the carriers that are its neighbours.
UNWIND $ids AS id
MATCH (c:StarDocument {collection: $collection, id: id})
USING INDEX c:StarDocument(collection, id)
RETURN id, [(c)-[:SIMILAR]-(m:StarDocument {collection: $collection}) | m.id] AS members
