// Every center's id.
MATCH (c:StarCenter {collection: $collection})
WHERE c.degree IS NOT NULL
RETURN collect(c.id) AS ids
