// Writes the sections of $change to $collection; store/changeset.py describes them. Tables name
// documents by position in `keys`, so no row is returned if one of those is missing.
// The sections are one parameter, and seeks are pinned, so that one plan serves every size.
CYPHER replan=skip
CALL () {
  UNWIND $change.removed AS id
  MATCH (d:StarDocument {collection: $collection, id: id})
  USING INDEX d:StarDocument(collection, id)
  DETACH DELETE d
}
CALL () {
  UNWIND $change.unlinked AS id
  MATCH (d:StarDocument {collection: $collection, id: id})-[r:SIMILAR|DUPLICATE_OF]-(o:StarDocument)
  USING INDEX d:StarDocument(collection, id)
  WHERE o.collection = $collection
  WITH DISTINCT r
  DELETE r
}
CALL () {
  UNWIND $change.replaced AS node
  MATCH (d:StarDocument {collection: $collection, id: node.id})
  USING INDEX d:StarDocument(collection, id)
  FOREACH (name IN coalesce(d._fields, []) | REMOVE d[name])
  REMOVE d.terms
  SET d += node
}
CALL () {
  UNWIND $change.created AS node
  CREATE (d:StarDocument)
  SET d = node
}
CALL () {
  UNWIND [group IN $change.topics WHERE group.layer = 'area'] AS group
  MERGE (g:StarArea {collection: $collection, id: group.id})
  SET g += group
  SET g.label = coalesce(g.name, g._words)
}
CALL () {
  UNWIND [group IN $change.topics WHERE coalesce(group.layer, 'topic') = 'topic'] AS group
  MERGE (g:StarTopic {collection: $collection, id: group.id})
  SET g += group
  SET g.label = coalesce(g.name, g._words)
  WITH g, [(g)-[r:PART_OF]->(:StarArea) | r] AS held
  WHERE size(held) <> 1 OR endNode(held[0]).id <> g.parent
  MATCH (p:StarArea {collection: $collection, id: g.parent})
  USING INDEX p:StarArea(collection, id)
  FOREACH (r IN held | DELETE r)
  CREATE (g)-[:PART_OF]->(p)
}
CALL () {
  UNWIND [group IN $change.topics WHERE group.layer = 'subtopic'] AS group
  MERGE (g:StarSubtopic {collection: $collection, id: group.id})
  SET g += group
  SET g.label = coalesce(g.name, g._words)
  WITH g, [(g)-[r:PART_OF]->(:StarTopic) | r] AS held
  WHERE size(held) <> 1 OR endNode(held[0]).id <> g.parent
  MATCH (p:StarTopic {collection: $collection, id: g.parent})
  USING INDEX p:StarTopic(collection, id)
  FOREACH (r IN held | DELETE r)
  CREATE (g)-[:PART_OF]->(p)
}
CALL () {
  UNWIND $change.keys AS id
  MATCH (d:StarDocument {collection: $collection, id: id})
  USING INDEX d:StarDocument(collection, id)
  RETURN collect(d) AS docs
}
WITH docs WHERE size(docs) = size($change.keys)
CALL (docs) {
  WITH docs, $change.moves AS moves
  UNWIND range(0, size(moves[0]) - 1) AS i
  WITH docs[moves[0][i]] AS d, moves[2][i] AS topic
  MATCH (t:StarTopic {collection: $collection, id: topic})
  USING INDEX t:StarTopic(collection, id)
  WITH d, t, [(d)-[r:IN_TOPIC]->(:StarTopic) | r] AS held
  SET d.topic = t.id
  WITH d, t, held WHERE size(held) <> 1 OR endNode(held[0]) <> t
  FOREACH (r IN held | DELETE r)
  CREATE (d)-[:IN_TOPIC]->(t)
}
CALL (docs) {
  WITH docs, $change.moves AS moves
  UNWIND range(0, size(moves[0]) - 1) AS i
  WITH docs[moves[0][i]] AS d, [moves[1][i], moves[2][i], moves[3][i]] AS path
  MATCH (s:StarSubtopic {collection: $collection, id: path[2]})
  USING INDEX s:StarSubtopic(collection, id)
  WITH d, s, path, [(d)-[r:IN_SUBTOPIC]->(:StarSubtopic) | r] AS held
  SET d.topic_path = path
  WITH d, s, held WHERE size(held) <> 1 OR endNode(held[0]) <> s
  FOREACH (r IN held | DELETE r)
  CREATE (d)-[:IN_SUBTOPIC]->(s)
}
CALL (docs) {
  WITH docs, $change.homes AS homes
  UNWIND range(0, size(homes[0]) - 1) AS i
  WITH docs[homes[0][i]] AS d, homes[0][i] = homes[1][i] AS center,
    $change.keys[homes[1][i]] AS star, homes[2][i] AS degree, homes[3][i] AS similarity
  SET d.degree = degree, d.center = center, d.star = star, d.similarity = similarity
  FOREACH (_ IN CASE WHEN center THEN [1] END | SET d:StarCenter)
  FOREACH (_ IN CASE WHEN NOT center THEN [1] END | REMOVE d:StarCenter)
}
CALL (docs) {
  WITH docs, $change.degrees AS degrees
  UNWIND range(0, size(degrees[0]) - 1) AS i
  WITH docs[degrees[0][i]] AS d, degrees[1][i] AS degree
  SET d.degree = degree
}
CALL (docs) {
  WITH docs, $change.copies AS copies
  UNWIND range(0, size(copies[0]) - 1) AS i
  WITH docs[copies[0][i]] AS d, docs[copies[1][i]] AS carrier
  CREATE (d)-[:DUPLICATE_OF]->(carrier)
}
CALL (docs) {
  UNWIND $change.weights AS at
  WITH docs[at[0]] AS a, at[1] AS weights
  MATCH (a)-[r:SIMILAR]-(b:StarDocument)
  WITH r, weights[b.id] AS weight, b WHERE weight IS NOT NULL AND b.collection = $collection
  FOREACH (_ IN CASE WHEN weight > 0 THEN [1] END | SET r.weight = weight)
  FOREACH (_ IN CASE WHEN weight = 0 THEN [1] END | DELETE r)
}
CALL (docs) {
  WITH docs, $change.edges[0] AS from, $change.edges[1] AS to, $change.edges[2] AS weights
  UNWIND range(0, size(from) - 1) AS i
  WITH docs[from[i]] AS a, docs[to[i]] AS b, weights[i] AS weight
  CREATE (a)-[:SIMILAR {weight: weight}]->(b)
}
CALL () {
  UNWIND $change.ended AS id
  CALL (id) {
    MATCH (g:StarArea {collection: $collection, id: id})
    USING INDEX g:StarArea(collection, id)
    RETURN g
    UNION ALL
    MATCH (g:StarTopic {collection: $collection, id: id})
    USING INDEX g:StarTopic(collection, id)
    RETURN g
    UNION ALL
    MATCH (g:StarSubtopic {collection: $collection, id: id})
    USING INDEX g:StarSubtopic(collection, id)
    RETURN g
  }
  DETACH DELETE g
}
FOREACH (event IN $change.events | CREATE (e:StarEvent) SET e = event)
FOREACH (entry IN $change.log | CREATE (l:StarChange) SET l = entry)
WITH 1 AS done
MATCH (c:StarCollection {name: $collection})
SET c += $change.header
RETURN c.version AS version
