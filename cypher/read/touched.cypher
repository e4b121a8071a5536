// For each commit from number $since to $until, the documents that it touched, if they were few.
MATCH (l:StarChange {collection: $collection})
WHERE $since <= l.version <= $until
RETURN l.touched AS touched
