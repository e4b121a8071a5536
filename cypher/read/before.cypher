// The ids of the documents dated before $moment.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, date)
WHERE d.date < $moment
RETURN collect(d.id) AS ids
