"""Ranking a collection's documents for a query. Arrays in, arrays out."""
