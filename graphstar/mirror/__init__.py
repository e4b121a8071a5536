"""A copy of what Neo4j holds, and its validation by code that shares nothing with the kernels."""
