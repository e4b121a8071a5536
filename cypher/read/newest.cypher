// The $limit latest dates, up to $now, with their documents' ids.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, date)
WHERE d.date <= $now
RETURN d.id AS id, d.date AS date
ORDER BY d.collection DESC, d.date DESC LIMIT $limit
