// Every document's id, with neighbours close together, since their edges are then deleted sooner.
MATCH (d:StarDocument {collection: $collection})
USING INDEX d:StarDocument(collection, id)
WHERE d.id IS NOT NULL
WITH d.id AS id, d.topic AS topic ORDER BY topic
RETURN collect(id) AS ids
