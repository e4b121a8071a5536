// The ids of the documents dated before $moment, and the latest version that wrote one of them.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, date)
WHERE d.date < $moment
RETURN collect(d.id) AS ids, coalesce(max(d._version), 0) AS version
