// Deletes at most $limit blocks that no commit has accepted, and counts them.
MATCH (s:StarStaged {collection: $collection}) WHERE s.accepted IS NULL
WITH s LIMIT $limit
DELETE s
RETURN count(*) AS deleted
