// For a migration: the ids of the documents that were written after $version.
MATCH (d:StarDocument {collection: $collection})
WHERE d.id IS NOT NULL AND d._version > $version
RETURN collect(d.id) AS ids
