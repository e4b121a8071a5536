// Makes the log's entries from before number $before say only that something changed.
MATCH (l:StarChange {collection: $collection})
WHERE l.version < $before AND l.pairs IS NOT NULL
REMOVE l.ids, l.touched, l.prints, l.pairs
