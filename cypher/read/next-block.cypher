// The earliest accepted block of one of the $kinds.
MATCH (s:StarStaged {collection: $collection}) WHERE s.accepted IS NOT NULL AND s.kind IN $kinds
WITH s ORDER BY s.accepted, s.position LIMIT 1
RETURN s.key AS key, s.kind AS kind, s.ids AS ids, s.data AS data
