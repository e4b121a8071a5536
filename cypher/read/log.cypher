// The log from version $since to $until. An entry with no ids stands for a change to everything.
MATCH (l:StarChange {collection: $collection})
WHERE $since <= l.version <= $until
RETURN l.version AS version, l.token AS token, l.ids AS ids, l.born AS born
ORDER BY version
