// Every collection.
MATCH (c:StarCollection)
RETURN c.name AS name, c.documents AS documents, c.edges AS edges, c.threshold AS threshold,
  c.model AS model, c.version AS version, c.state AS state
ORDER BY name
