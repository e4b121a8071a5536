// Everything that verify checks about the documents $ids. Each edge is listed at its start.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
CALL (d) {
  MATCH (d)-[r:SIMILAR]->(o:StarDocument)
  WHERE o.collection = $collection
  RETURN collect(o.id) AS neighbours, collect(coalesce(toFloatOrNull(r.weight), -1.0)) AS weights
}
RETURN id, d.center AS center, d.degree AS degree, d.star AS star, d.similarity AS similarity,
  d.topic AS topic, d.topic_path AS topic_path, d:StarCenter AS labelled,
  [(d)-[:IN_TOPIC]->(t:StarTopic) | t.id] AS topics,
  [(d)-[:IN_SUBTOPIC]->(s:StarSubtopic) | s.id] AS subtopics,
  [(d)-[:DUPLICATE_OF]->(o:StarDocument {collection: $collection}) | o.id] AS carriers,
  neighbours, weights
