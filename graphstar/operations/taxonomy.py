"""What users decide about their topics."""

from graphstar.engine.plan import Plan
from graphstar.engine.regrouping import anchor_of
from graphstar.errors import InputError
from graphstar.files.values import plain
from graphstar.operations.arguments import MAX_NAME_LENGTH, check_topic
from graphstar.operations.client import Client
from graphstar.store.changeset import ChangeSet
from graphstar.store.reader import Reader


def rename_topic(client: Client, topic: int, name: str) -> None:
    """Give a group a label that lasts, and hold it to what it is. An empty name undoes both."""
    name = " ".join(plain(name).split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A topic's name has at most {MAX_NAME_LENGTH} characters.")

    def plan(stored: Reader) -> tuple[Plan, None]:
        check_topic(topic, stored)
        record = {"id": int(topic), "layer": stored.labels([topic], "layer")[topic]}
        record |= {"name": name or None}
        if not name or topic not in stored.anchors():
            record["_anchor"] = anchor_of(client.state(stored), topic).to_text() if name else None
        return Plan(ChangeSet(stored.header.successor(), topics=[record])), None

    client.write(plan)
