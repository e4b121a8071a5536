// Every collection.
MATCH (c:StarCollection) WHERE c.version > 0 OR c.state <> 'ready'
RETURN c.name AS name, c.documents AS documents, c.edges AS edges, c.threshold AS threshold,
  c.model AS model, c.version AS version, c.state AS state
ORDER BY name
