# A Neo4j for graphstar, reachable from this machine only. See docs/local-server.md.
services:
  neo4j:
    image: neo4j:2026.10.2-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - "127.0.0.1:7687:7687" # Bolt
      - "127.0.0.1:7474:7474" # Neo4j Browser
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to at least 8 characters, with no slash}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_server_memory_heap_max__size: "${GRAPHSTAR_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "${GRAPHSTAR_PAGE_CACHE:-1g}"
    volumes:
      - data:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 5s
      retries: 30

volumes:
  data:
