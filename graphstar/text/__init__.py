"""From files and records to term counts and vectors."""
