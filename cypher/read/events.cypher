// The last $limit events after version $after, newest first; only from $since and of $kinds if set.
MATCH (e:StarEvent {collection: $collection})
WHERE e.version > $after
  AND ($since IS NULL OR coalesce(e.date, e.at) >= $since)
  AND ($kinds IS NULL OR e.kind IN $kinds)
WITH e ORDER BY e.version DESC, e._order DESC LIMIT $limit
RETURN collect(e {.*, date: toString(e.date), at: toString(e.at)}) AS events
