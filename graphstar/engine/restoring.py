"""Plans the collection that a backup holds."""

from dataclasses import replace

from graphstar.engine.graph_changes import write_graph
from graphstar.engine.state import State
from graphstar.pipeline.grouping import days_of
from graphstar.store.arrays import DocumentArrays
from graphstar.store.backup import Backup, beside_record
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import FIRST_WITH_TREE, READY, Header
from graphstar.store.migrations import free_path
from graphstar.store.nodes import to_document
from graphstar.text.weights import Vocabulary


def plan_restore(saved: Backup, blank: Header) -> tuple[ChangeSet, State]:
    """Fill a collection that has just been made. Edges and marks are computed from the fit."""
    header = replace(
        saved.header, name=blank.name, uid=blank.uid, state=READY, former_threshold=0.0
    )
    header = header.successor()
    has_tree = header.format >= FIRST_WITH_TREE
    stored = saved.documents if has_tree else list(map(free_path, saved.documents))
    documents = [to_document(node, given=True) for node in stored]
    columns = ("id", "_terms", "_vector", "_content", "_digest", "_time", "topic_path", "topic")
    arrays = DocumentArrays.unpack((map(n.get, columns) for n in stored), header.dimensions)
    arrays = arrays._replace(days=days_of(documents))
    state, step = State.under_fit(
        arrays, header, Vocabulary.from_bytes(saved.vocabulary), saved.topics
    )
    nodes = state.nodes(documents, step.added)
    change = ChangeSet(header, topics=saved.topics, others=saved.others)
    change.vocabulary, change.layouts = saved.vocabulary, saved.layouts
    change.logged = None
    change.created = [
        new._replace(kept=beside_record(old)) for new, old in zip(nodes, stored, strict=True)
    ]
    write_graph(state, change, step, step.added)
    return change, state
