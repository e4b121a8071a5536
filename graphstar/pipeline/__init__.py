"""From records to vectors, graph, cover and topics, with or without a database."""
