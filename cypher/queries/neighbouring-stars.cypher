// The $limit stars that share the most documents with the star whose center is $id.
MATCH (c:StarDocument:StarCenter {collection: $collection, id: $id})
MATCH (c)-[:SIMILAR]-(carrier:StarDocument)-[:SIMILAR]-(other:StarCenter)
WITH other, sum(1 + COUNT { (carrier)<-[:DUPLICATE_OF]-(:StarDocument) }) AS shared
RETURN other.id AS star, shared, other.degree + 1 AS size,
  coalesce(other.title, left(other.text, 80)) AS title
ORDER BY shared DESC, star LIMIT toInteger($limit)
