// All the properties of the documents $ids.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, properties(d) AS node
