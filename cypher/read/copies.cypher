// Those of the documents $ids that are copies, each with its carrier.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})-[:DUPLICATE_OF]->(o:StarDocument)
USING INDEX d:StarDocument(collection, id)
WHERE o.collection = $collection
RETURN id, o.id AS carrier
