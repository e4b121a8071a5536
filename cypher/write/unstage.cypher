// Puts at most $limit staged replacements in place, and counts them.
MATCH (s:StarStaged {collection: $collection}) WHERE s._note IS NULL
WITH s LIMIT $limit
CALL (s) {
  MATCH (d:StarDocument {collection: $collection, id: s.id})
  USING INDEX d:StarDocument(collection, id)
  WITH s, d, d.topic AS topic
  SET d = properties(s), d.topic = topic
}
DELETE s
RETURN count(*) AS done
