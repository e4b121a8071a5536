// What the graph, the cover and the topics are computed from, for the documents $ids.
// Formats before the $tree have no paths.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, d._terms AS terms, d._vector AS vector, d._content AS content, d._digest AS digest,
  d.date.epochSeconds AS time, CASE WHEN $tree THEN d.topic_path END AS path, d.topic AS topic
