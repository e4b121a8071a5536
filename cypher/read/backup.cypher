// The label and properties of the events and of all that belongs to profiles.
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
