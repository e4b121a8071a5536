// The latest date, up to $now, that a document has. No row if there is none.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, date)
WHERE d.date <= $now
RETURN d.date AS date
ORDER BY d.collection DESC, d.date DESC LIMIT 1
