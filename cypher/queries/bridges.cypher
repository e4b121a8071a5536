// The $limit documents that are in the most stars, and so bridge them.
MATCH (c:StarCenter {collection: $collection})-[:SIMILAR]-(carrier:StarDocument)
WHERE c.degree > 0
WITH carrier, collect(c.id) AS stars WHERE size(stars) > 1
WITH carrier, stars ORDER BY size(stars) DESC, carrier.id LIMIT toInteger($limit)
MATCH (carrier)<-[:DUPLICATE_OF*0..1]-(d:StarDocument)
RETURN d.id AS id, size(stars) AS count, stars, coalesce(d.title, left(d.text, 80)) AS title
ORDER BY count DESC, id LIMIT toInteger($limit)
