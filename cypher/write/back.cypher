// Sets the properties in $rows on the user's own nodes, which are named by their element ids.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node
SET n += row.properties
RETURN count(n) AS written
