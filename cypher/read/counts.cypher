// How many stars, singletons and topics there are, and documents with no terms.
RETURN
  COUNT { MATCH (c:StarCenter {collection: $collection}) WHERE c.degree >= 0 } AS stars,
  COUNT { MATCH (c:StarCenter {collection: $collection, degree: 0}) } AS singletons,
  COUNT { MATCH (t:StarTopic {collection: $collection}) WHERE t.id >= 0 } AS topics,
  coalesce(COLLECT { MATCH (t:StarTopic {collection: $collection, id: 0}) RETURN t.size }[0], 0)
    AS empty
