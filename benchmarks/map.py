"""The map: its size, how soon a browser has drawn it, and how well distance follows content."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import graphstar
from benchmarks.harness import best_of, corpus_path, print_table
from graphstar.map import draw

CORPORA = ("news-events", "banking77", "thucnews", "reuters21578", "arxiv")


@contextmanager
def chromium() -> Iterator[Browser]:
    """The headless Chromium on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def seconds_to_draw(browser: Browser, path: Path) -> float:
    """From asking for the file until a screenshot of the painted map has come back."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.locator("body[data-drawn]").wait_for()
        page.screenshot(type="jpeg")
        return time.perf_counter() - start


def run(data: Path) -> None:
    draw(graphstar.cluster(corpus_path(data, CORPORA[0])))  # compiles the kernels
    header = "corpus", "documents", "topics", "make (s)", "MB", "draw (s)", "rank correlation"
    with chromium() as browser, TemporaryDirectory() as folder:
        print_table(header, (_measure(data, name, browser, Path(folder)) for name in CORPORA))


def _measure(data: Path, name: str, browser: Browser, folder: Path) -> list[object]:
    found = graphstar.cluster(corpus_path(data, name))
    topics, path = len(found.topics()), folder / f"{name}.html"
    laying_out, drawn = best_of(1, lambda: draw(found))
    saving, _ = best_of(1, lambda: drawn.save(path))
    drawing = sorted(seconds_to_draw(browser, path) for _ in range(3))[1]
    size = path.stat().st_size / 1e6
    return [
        name,
        len(found.documents),
        topics,
        laying_out + saving,
        size,
        drawing,
        drawn.correlation,
    ]
