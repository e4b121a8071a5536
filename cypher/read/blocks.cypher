// The properties of the blocks that read/queue names in $ids.
MATCH (s:StarStaged {collection: $collection})
WITH s, s.key + ' ' + size(s.ids) AS id WHERE id IN $ids
RETURN id, properties(s) AS node
