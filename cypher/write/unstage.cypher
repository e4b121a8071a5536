// For a migration: puts at most $limit staged replacements in place, and counts them. What the
// user has set on a document stays.
MATCH (s:StarStaged {collection: $collection}) WHERE s._note IS NULL
WITH s LIMIT $limit
CALL (s) {
  MATCH (d:StarDocument {collection: $collection, id: s.id})
  USING INDEX d:StarDocument(collection, id)
  FOREACH (name IN coalesce(d._fields, []) | REMOVE d[name])
  REMOVE d.title, d.text, d.date, d.terms, d._vector, d._json, d._fields
  SET d += properties(s)
}
DELETE s
RETURN count(*) AS done
