"""Parquet as Spark, Hive and Hugging Face lay it out."""

import io
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from graphstar.errors import InputError
from graphstar.text.records import read_documents


def part(options=None, **columns):
    write_table(pa.table(columns), file := io.BytesIO(), **options or {})
    return file.getvalue()


@pytest.fixture
def read_folder(tmp_path):
    def read_folder(files):
        for name, content in files.items():
            (path := tmp_path / "news.parquet" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return read_documents(tmp_path / "news.parquet")

    return read_folder


def test_partitions_become_fields(read_folder, said):
    files = {
        "_SUCCESS": b"",
        "_metadata": part(text=["summary"]),
        "_temporary/0/part-9.parquet": b"PAR1\x15 unfinished",
        "year=2025/zip=007/.part-0.snappy.parquet.crc": b"crc",
        "year=2025/zip=007/part-0.snappy.parquet": part(text=["oil", "gas"]),
        "year=2026/zip=12/000000_0": part(text=["tin"], votes=[3]),
        "year=__HIVE_DEFAULT_PARTITION__/zip=a%2Fb/part-0.parquet": part(text=["coal"]),
    }
    assert [(d.text, d.fields) for d in read_folder(files)] == [
        ("oil", {"year": 2025, "zip": "007"}),
        ("gas", {"year": 2025, "zip": "007"}),
        ("tin", {"year": 2026, "zip": "12", "votes": 3}),
        ("coal", {"year": None, "zip": "a/b"}),
    ]
    assert "skipped" not in said()


def test_a_readme_does_not_hide_the_parts(read_folder):
    files = {"README.md": b"# News", "data/train-00000-of-00001.parquet": part(text=["oil"])}
    assert [d.text for d in read_folder(files)] == ["oil"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.parquet", b"", r"b\.parquet cannot be read as Parquet"),
        ("b.parquet", part(text=["a", "b"], date=[None, "soon"]), r"b\.parquet, row 2: 'soon'"),
        ("_delta_log/0.json", b"{}", "is a Delta table"),
    ],
    ids=range(3),
)
def test_a_fault_names_the_part(read_folder, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_folder({"a.parquet": part(text=["oil"]), name: content})


@pytest.mark.parametrize("store_schema", [False, True])
@pytest.mark.parametrize("day", [datetime(9999, 12, 31), datetime(1, 1, 1)])
def test_int96_times_far_from_today(read, day, store_schema):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": store_schema}
    content = part(options, text=["oil"], date=[day], spans=[[{"until": day}]])
    [document] = read("a.parquet", content)
    assert document.date == day.replace(tzinfo=UTC)
    assert document.fields == {"spans": [{"until": day.isoformat()}]}
