// Makes the $nodes, each a label and properties: blocks, or the rest of what a backup holds.
UNWIND $nodes AS node
CREATE (n:$(node[0]))
SET n = node[1], n.collection = $collection
