// The ids of the documents dated $since or later.
MATCH (d:StarDocument {collection: $collection})
WHERE d.date >= $since
RETURN collect(d.id) AS ids
