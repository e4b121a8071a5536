// Keeps $nodes aside until big work is accepted: documents' new properties, or `_ids` to remove.
UNWIND $nodes AS node
CREATE (s:StarStaged)
SET s = node
RETURN count(*) AS staged
