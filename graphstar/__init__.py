"""Star clustering on Neo4j."""
