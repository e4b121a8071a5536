// Changes the queue in commit number $accepted; store/queue.py describes the parameters.
// A later update settles what is to be added or removed, but not what is to be counted again.
CALL () {
  MATCH (s:StarStaged {collection: $collection})
  WHERE s.accepted IS NOT NULL AND s.kind <> 'recount' AND any(id IN s.ids WHERE id IN $cancelled)
  SET s.ids = [id IN s.ids WHERE NOT id IN $cancelled]
}
CALL () {
  MATCH (s:StarStaged {collection: $collection, key: $taken[0]})
  SET s.ids = s.ids[$taken[1]..]
}
CALL () {
  MATCH (s:StarStaged {collection: $collection})
  WHERE CASE s.kind WHEN 'fit' THEN $relinked ELSE size(s.ids) = 0 END
  DELETE s
}
CALL () {
  UNWIND $created AS block
  CREATE (s:StarStaged {collection: $collection})
  SET s += block
}
CALL () {
  MATCH (s:StarStaged {collection: $collection}) WHERE $accepts AND s.accepted IS NULL
  SET s.accepted = $accepted
}
