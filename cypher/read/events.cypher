// The last $limit events after version $after and up to $version, newest first; only from $since
// and of $kinds if those are set.
MATCH (e:StarEvent {collection: $collection})
WHERE $after < e.version <= $version
  AND ($since IS NULL OR coalesce(e.date, e.at) >= $since)
  AND ($kinds IS NULL OR e.kind IN $kinds)
WITH e ORDER BY e.version DESC, e._order DESC LIMIT $limit
RETURN collect(e {.*, date: toString(e.date), at: toString(e.at)}) AS events
