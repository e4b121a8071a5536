// The key of each accepted block with the number of ids that it has left, by which it is read.
MATCH (s:StarStaged {collection: $collection}) WHERE s.accepted IS NOT NULL AND s.kind <> 'fit'
RETURN collect(s.key + ' ' + size(s.ids)) AS keys
