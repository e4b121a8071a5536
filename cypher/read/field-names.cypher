// The name of every property that a document has, and of every field that is null in one.
MATCH (d:StarDocument {collection: $collection})
WHERE d.id IS NOT NULL
WITH DISTINCT keys(d) + coalesce(d._json, []) AS names
UNWIND names AS name
RETURN collect(DISTINCT name) AS names
