"""The usual recipes, as programs. They import nothing of graphstar, so pay for nothing of it."""
