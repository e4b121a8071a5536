// The properties of every profile, by name.
MATCH (p:StarProfile {collection: $collection}) WHERE p.name IS NOT NULL
RETURN properties(p) AS profile ORDER BY p.name
