"""The command line: each command parses, calls one method, and prints."""

import gc
import logging
import os
import sys

from graphstar.errors import GraphstarError
from graphstar.progress import log


def main() -> None:
    """Run a command. An error of ours becomes a line on stderr and exit status 1."""
    from graphstar.cli.app import app
    from graphstar.cli.output import Messages

    log.addHandler(Messages())
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    # Loading makes millions of objects that all stay alive; collecting among them is wasted time.
    gc.set_threshold(1_000_000)
    try:
        app(prog_name="graphstar")
    except GraphstarError as error:
        log.error(f"Error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    finally:
        gc.freeze()
