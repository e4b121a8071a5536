// How many stars, singletons and groups of each layer there are, and documents with no terms.
RETURN
  COUNT { MATCH (c:StarCenter {collection: $collection}) WHERE c.degree >= 0 } AS stars,
  COUNT { MATCH (c:StarCenter {collection: $collection, degree: 0}) } AS singletons,
  COUNT { MATCH (a:StarArea {collection: $collection}) WHERE a.id >= 0 } AS areas,
  COUNT { MATCH (t:StarTopic {collection: $collection}) WHERE t.id >= 0 } AS topics,
  COUNT { MATCH (s:StarSubtopic {collection: $collection}) WHERE s.id >= 0 } AS subtopics,
  coalesce(COLLECT { MATCH (t:StarTopic {collection: $collection, id: 0}) RETURN t.size }[0], 0)
    AS empty
