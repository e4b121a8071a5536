// Reads nothing. Its bookmark is that of the latest commit on the server that takes writes.
MATCH (c:StarCollection {name: ''})
RETURN c.name AS name
