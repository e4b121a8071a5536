// Deletes the log's entries from before version $before.
MATCH (l:StarChange {collection: $collection})
WHERE l.version < $before
DELETE l
