// Deletes at most $limit of graphstar's edges at the documents $ids, and counts them.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})-[r:SIMILAR|DUPLICATE_OF]-(o:StarDocument)
USING INDEX d:StarDocument(collection, id)
WHERE o.collection = $collection
WITH DISTINCT r LIMIT $limit
DELETE r
RETURN count(*) AS deleted
