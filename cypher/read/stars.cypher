// Every center with the carriers that are its neighbours.
MATCH (c:StarCenter {collection: $collection})
WHERE c.degree IS NOT NULL
RETURN c.id AS star, [(c)-[:SIMILAR]-(m:StarDocument {collection: $collection}) | m.id] AS members
