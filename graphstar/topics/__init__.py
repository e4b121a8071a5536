"""Broad groups above the stars: finding, naming and following them."""
