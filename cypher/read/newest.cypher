// The $limit latest dates, up to $now, with their documents' ids and the versions that wrote them.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, date)
WHERE d.date <= $now
RETURN d.id AS id, d.date AS date, d._version AS version
ORDER BY d.collection DESC, d.date DESC LIMIT $limit
