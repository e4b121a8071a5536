"""The page, in headless Chromium. Every test also fails on a console error or a request."""

import re

import pytest
from playwright.sync_api import expect

import graphstar
from benchmarks.map import chromium
from graphstar.map import draw
from graphstar.map import page as page_module

PAINTED = """() => {
  const canvas = document.querySelector("canvas");
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  return data.filter((value, i) => i % 4 === 3 && value).length / (width * height);
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1200, "height": 800}, reduced_motion="reduce")
    faults, requests = [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    address = page.url
    page.close()
    assert faults == []
    assert set(requests) <= {address}


@pytest.fixture
def show(page, tmp_path):
    def show(drawn):
        page.goto(drawn.save(tmp_path / "map.html").as_uri())
        topics = len(drawn.scene.topics.id)
        expect(page.locator("body")).to_have_attribute("data-drawn", str(topics))

    return show


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_fewest_clusters_are_drawn(page, show, count):
    show(draw(graphstar.cluster(["oil prices rise", "a new striker signs"][:count])))
    expect(page.locator(".row.topic")).to_have_count(count)
    painted = page.evaluate(PAINTED)
    assert painted > 0.1 if count else painted == 0
    expect(page.locator("#timeline")).to_be_hidden()
    press(page, "ArrowRight Enter ArrowRight Enter ArrowLeft Enter Escape + - t 0 / x")
    expect(page.locator("aside")).to_contain_text("No document here matches")


def test_clicks_lead_from_a_topic_to_a_document(page, show):
    show(draw(graphstar.cluster([{"id": "a7", "title": "Oil", "text": "Prices rise"}])))
    for facts in "Topic 1 · 1 document · 1 star", "Center · a7":
        page.locator("canvas").click()
        expect(page.locator("aside > small").first).to_have_text(facts)
    expect(page.locator(".excerpt")).to_have_text("Prices rise")


def test_the_keyboard_reaches_everything(page, show, news_map):
    show(news_map)
    scene = news_map.scene
    press(page, "ArrowRight")
    expect(page.locator("#tip b")).to_have_text(scene.topics.label[0])
    press(page, "Enter ArrowRight Enter ArrowRight Enter")
    expect(page.locator("h2")).to_have_text(scene.documents.title[0])
    expect(page.locator(".excerpt")).to_have_text(scene.documents.text[0])
    press(page, "Escape Escape")
    expect(page.locator("h2")).to_have_text(scene.topics.label[0])
    press(page, "Escape ArrowRight")
    expect(page.locator("#tip b")).not_to_have_text(scene.topics.label[0])
    press(page, "/ ArrowDown ArrowDown Enter")
    expect(page.locator("h2")).to_have_text(scene.topics.label[1])
    press(page, "t")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_search_finds_the_documents_with_every_word(page, show, news, news_map):
    show(news_map)
    wanted = [
        document.title
        for document in news.documents
        if all(re.search(rf"(?i)\b{word}", document.content) for word in ("flood", "river"))
    ]
    page.locator("#search").fill("FLOOD rivér")
    names = page.locator(".row.document .name")
    expect(names).to_have_count(len(wanted))
    assert wanted and sorted(names.all_text_contents()) == sorted(wanted)
    press(page, "Enter")
    expect(page.locator(".excerpt mark").first).to_have_text(re.compile("flood|river", re.I))


def test_the_timeline_narrows_by_keys_and_by_dragging(page, show, news, news_map):
    show(news_map)
    days = sorted({document.date for document in news.documents})
    page.locator("#bars").focus()
    press(page, "ArrowRight Shift+ArrowRight")
    expect(page.locator("#period")).to_contain_text("2 Mar 2026 – 3 Mar 2026")
    early = sum(document.date in days[:2] for document in news.documents)
    expect(page.locator(".row.document")).to_have_count(early)
    press(page, "Escape")
    expect(page.locator(".row.document")).to_have_count(0)
    page.locator("#bars div").last.drag_to(page.locator("#bars div").nth(1))
    later = sum(document.date > days[0] for document in news.documents)
    expect(page.locator("h3").last).to_have_text(f"{later} documents")


def test_hostile_text_is_inert(page, show, hostile_map):
    show(hostile_map)
    documents = hostile_map.scene.documents
    for i, text in enumerate(documents.text):
        page.locator("#search").fill("payload")
        page.locator(".row.document", has_text=(documents.title[i] or text)[:20]).first.click()
        expect(page.locator(".excerpt")).to_have_text(text)
    page.locator("#search").fill("(.*)[")
    expect(page.locator(".row.document")).to_have_count(1)
    assert page.locator("img, a, iframe, aside svg").count() == 0
    assert page.locator("script").count() == 2
    assert page.title() == f"{hostile_map.scene.title} · graphstar map"


def test_the_policy_admits_no_other_script(browser, news_map):
    page = browser.new_page()
    added = "<script>document.title = 'owned'</script></body>"
    page.set_content(news_map.html().replace("</body>", added))
    expect(page.locator(".row.topic").first).to_be_visible()
    assert page.title() != "owned"
    page.close()


def test_a_packed_page_without_text_on_a_narrow_dark_screen(page, show, news, monkeypatch):
    monkeypatch.setattr(page_module, "PLAIN_BYTES", 0)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark", reduced_motion="no-preference")
    # Topics that cut through stars, so that satellites lie apart from their centers.
    drawn = draw(news.regrouped(news.cover.degree % 3), text=False)
    assert "n001" not in drawn.html()
    show(drawn)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert page.evaluate("document.body.scrollWidth") == 360
    page.locator(".row.topic").first.click()
    page.locator(".row.star:has(.hollow)").first.click()
    expect(page.locator("aside")).to_contain_text("of a star in another topic")
    page.locator(".row.document").first.click()
    expect(page.locator("h2")).to_have_text(re.compile(r"^n\d+$"))
    expect(page.locator("aside > small").first).to_contain_text("Center")


def test_a_notebook_shows_it_in_a_sandbox(page, hostile_map):
    page.set_content(hostile_map._repr_html_())
    expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-scripts")
    topics = page.frame_locator("iframe").locator(".row.topic")
    expect(topics).to_have_count(len(hostile_map.scene.topics.id))
    assert page.locator("body *").count() == 2
