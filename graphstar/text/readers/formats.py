"""Which reader a file needs."""

import re
from pathlib import Path

from graphstar.errors import InputError
from graphstar.text.layout import Layout
from graphstar.text.readers import arrays, delimited, json_text, prose, workbook
from graphstar.text.readers.source import Records, as_utf8, read_bytes
from graphstar.text.values import brief

_BINARY = {"parquet": arrays.read_parquet, "xlsx": workbook.read_workbook, "npy": arrays.read_npy}
_TEXT = {
    "jsonl": json_text.read_json_lines,
    "json": json_text.read_json,
    "csv": delimited.read_csv,
    "tsv": delimited.read_csv,
    "lines": prose.read_lines,
    "markdown": prose.read_page,
    "trec": prose.read_trec,
}
FORMATS = (*_TEXT, *_BINARY)
_ALIASES = {"ndjson": "jsonl", "md": "markdown", "sgml": "trec", "xls": "xlsx", "ods": "xlsx"}
_MAGIC = {
    "parquet": re.compile(rb"PAR1\x15"),
    "xlsx": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "npy": re.compile(rb"\x93NUMPY"),
}
_FOREIGN = re.compile(rb"%PDF-|\x89PNG|\xff\xd8\xff|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\{\\rtf")


def format_named(path: Path, layout: Layout) -> str | None:
    """The format that the layout gives, or else the file's suffix."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    name = (layout.input_format or suffix).lower()
    name = _ALIASES.get(name, name)
    if layout.input_format and name not in FORMATS:
        raise InputError(f"--input-format {brief(name)} is none of {', '.join(FORMATS)}.")
    return name if name in FORMATS else None


def read_path(path: Path, layout: Layout) -> Records:
    """The records of a file, a folder, or stdin for ``-``."""
    name = "stdin" if str(path) == "-" else str(path)
    try:
        if str(path) != "-" and path.is_dir():
            return prose.read_folder(path, layout)
    except OSError as error:
        raise InputError(f"Cannot read {brief(name)}: {error.strerror}.") from None
    kind = format_named(path, layout)
    data = read_bytes(path, name, by_line=kind not in ("json", *_BINARY))
    kind = next((found for found, magic in _MAGIC.items() if magic.match(data)), kind)
    if kind in _BINARY:
        return _BINARY[kind](data, name, layout)
    if _FOREIGN.match(data):
        raise _unknown(name)
    data = as_utf8(data, name, layout.encoding)
    json_text.refuse_backup(data, name)
    return _TEXT[kind or _recognise(data, name, layout)](data, name, layout)


def _recognise(data: bytes, name: str, layout: Layout) -> str:
    if re.match(rb'\s*(\{\s*["}]|\[\s*[]{"])', data):
        return "json"
    if re.match(rb"(?i)\s*(<[^<>]*>\s*){0,4}<DOC[\s>]", data):
        return "trec"
    if re.match(rb"(?i)\s*<(\?xml|!doctype|html)", data):
        raise _unknown(name)
    return "csv" if layout.named or delimited.is_table(data, layout) else "lines"


def _unknown(name: str) -> InputError:
    return InputError(f"{name} is in none of the formats {', '.join(FORMATS)}. Convert it first.")
