"""Deciding, from a user's judgements, whether arriving documents are relevant."""
