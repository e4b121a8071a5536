// Keeps $nodes aside until big work is accepted: documents' new properties, or a `_note`.
UNWIND $nodes AS node
CREATE (s:StarStaged)
SET s = node
RETURN count(*) AS staged
