// Up to $limit documents that have no neighbour.
MATCH (d:StarCenter {collection: $collection, degree: 0})
WITH d ORDER BY d.id LIMIT toInteger($limit)
RETURN d.id AS id, d.topic AS topic, coalesce(d.title, left(d.text, 80)) AS title
