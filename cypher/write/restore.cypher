// Makes the $nodes, each a label and properties, that a backup holds besides documents and topics.
UNWIND $nodes AS node
CREATE (n:$(node[0]))
SET n = node[1], n.collection = $collection
