// The $limit latest things that happened to topics.
MATCH (e:StarEvent {collection: $collection})
WHERE e.version > 0
WITH e ORDER BY e.version DESC, e._order DESC LIMIT toInteger($limit)
OPTIONAL MATCH (t:StarTopic {collection: $collection, id: e.topic})
RETURN e.version AS version, e.kind AS kind, e.topic AS topic, t.label AS label, e.other AS other,
  e.document AS document, e.novelty AS novelty, e.refit AS refit, coalesce(e.date, e.at) AS date
