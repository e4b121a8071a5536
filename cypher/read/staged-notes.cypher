// For a migration: what accepted work has yet to do that its documents do not imply, as JSON.
MATCH (s:StarStaged {collection: $collection}) WHERE s._note IS NOT NULL
RETURN s._note AS note
