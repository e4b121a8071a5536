"""The main job on a real tracker's reports, saved as Jira saves them."""

import csv
import gzip
import json
from datetime import datetime

from tests.cli.terminal import run

HEADER = ["Summary", "Issue key", "Issue id", "Status", "Priority", "Created", "Updated"]
HEADER += ["Description", "Comment", "Comment"]


def save(path, bugs):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for bug in bugs:
            created = format(datetime.fromisoformat(bug["date"]), "%d/%b/%y %I:%M %p")
            ids, state = [f"HADOOP-{bug['id']}", bug["id"]], [bug["status"], bug["priority"]]
            comment = f"{created};desk;Thanks for the report, we are looking into it"
            writer.writerow(
                [bug["title"], *ids, *state, created, created, bug["text"], comment, ""]
            )
    return path


def test_an_export_and_then_a_later_one_under_sync(data, fresh, collection, tmp_path):
    bugs = list(
        map(json.loads, gzip.decompress((data / "hadoop-bugs.jsonl.gz").read_bytes()).splitlines())
    )
    first, new = bugs[:-100], bugs[-100:]
    said = run("add", save(tmp_path / "march.csv", first), *fresh).err
    assert "text from 'Description', title from 'Summary', ids from 'Issue key'" in said
    assert f"Added {len(first):,}, changed 0" in said

    closed = [bug | {"status": "Archived"} for bug in first[50:130]]
    longer = [bug | {"text": bug["text"] + "\nIt also happens on ARM."} for bug in first[130:160]]
    rewritten = [bug | {"text": "Superseded by the new design."} for bug in first[160:170]]
    later = closed + longer + rewritten + first[170:] + new
    said = run("add", save(tmp_path / "april.csv", later), "--sync", *fresh).err
    assert f"Added 100, changed 120, removed 50, left {len(first) - 170:,} unchanged" in said

    stored = {row["id"]: (row["title"], row["text"], row["Status"]) for row in collection.export()}
    assert stored == {
        f"HADOOP-{bug['id']}": (bug["title"].strip(), bug["text"], bug["status"]) for bug in later
    }
    assert run("verify", *fresh).out.startswith(f"Verified: {len(later):,} documents")
    collection.drop()
