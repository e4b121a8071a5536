// Those of the $ids that an accepted block has yet to add or remove.
MATCH (s:StarStaged {collection: $collection}) WHERE s.accepted IS NOT NULL AND s.kind <> 'recount'
UNWIND [id IN s.ids WHERE id IN $ids] AS id
RETURN collect(id) AS ids
