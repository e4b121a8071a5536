// Whether any of a sample of the documents came with its own terms.
MATCH (d:StarDocument {collection: $collection}) WHERE d.id IS NOT NULL
WITH d LIMIT 200
RETURN count(d.terms) > 0 AS given
