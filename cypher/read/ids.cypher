// Every document's id.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, id)
WHERE d.id IS NOT NULL
RETURN collect(d.id) AS ids
