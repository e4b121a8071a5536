// The ids that accepted work is to remove.
MATCH (s:StarStaged {collection: $collection})
UNWIND s._ids AS id
RETURN collect(id) AS ids
