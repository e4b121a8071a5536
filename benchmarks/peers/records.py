"""Reads JSON Lines with the standard library."""

import gzip
import json
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read(path: str | Path) -> list[Record]:
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
