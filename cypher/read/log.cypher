// The log's entries from number $since to $until. One with no ids stands for a change to everything.
// An entry's number is kept as its `version`, and counts changes to profiles as well.
MATCH (l:StarChange {collection: $collection})
WHERE $since <= l.version <= $until
RETURN l.token AS token, l.ids AS ids, l.born AS born, l.prints AS prints, l.pairs AS pairs,
  l.refit AS refit
ORDER BY l.version
