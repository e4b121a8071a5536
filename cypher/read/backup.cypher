// The label and properties of every node that a backup holds a line for.
MATCH (d:StarDocument {collection: $collection}) WHERE d.id IS NOT NULL
RETURN 'StarDocument' AS label, properties(d) AS node
UNION ALL
MATCH (e:StarEvent {collection: $collection}) WHERE e.version IS NOT NULL
RETURN 'StarEvent' AS label, properties(e) AS node
UNION ALL
MATCH (n:StarProfile {collection: $collection})
RETURN 'StarProfile' AS label, properties(n) AS node
UNION ALL
MATCH (n:StarJudgement {collection: $collection})
RETURN 'StarJudgement' AS label, properties(n) AS node
UNION ALL
MATCH (n:StarDelivery {collection: $collection})
RETURN 'StarDelivery' AS label, properties(n) AS node
