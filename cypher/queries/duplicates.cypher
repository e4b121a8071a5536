// The $limit documents with the most copies, which are documents with the same vector.
MATCH (copy:StarDocument)-[:DUPLICATE_OF]->(d:StarDocument {collection: $collection})
WITH d, copy ORDER BY copy.id
WITH d, collect(copy.id) AS copies
RETURN d.id AS id, size(copies) AS count, copies, coalesce(d.title, left(d.text, 80)) AS title
ORDER BY count DESC, id LIMIT toInteger($limit)
