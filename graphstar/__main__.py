"""``python -m graphstar``."""

from graphstar.cli import main

main()
