"""The page in a real browser."""

import io
import shutil
from itertools import combinations

import matplotlib
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.image import imread

import nxtrade as nt
from nxtrade.report import style

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.slow

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SCRIPT = "<script>document.title=1</script>"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        try:
            yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        except playwright.Error:
            pytest.skip("Chromium is not installed")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    flows = nt.simulated_world().flows
    largest = flows[flows.year == 2020].groupby("exporter").value.sum().idxmax()
    flows = flows.replace({largest: SCRIPT})
    path = nt.report.write(flows, tmp_path_factory.mktemp("page"), year=[2019, 2020], samples=10)
    return path.as_uri()


@pytest.fixture
def page(browser, url):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        yield page


def test_no_errors_and_no_requests(page, url):
    events = []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.reload()
    assert events == [url]
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt)")
    anchors = "[...document.querySelectorAll('a[href^=\"#\"]')]"
    assert page.evaluate(f"{anchors}.every(a => document.getElementById(a.hash.slice(1)))")


def test_a_name_stays_text(page):
    assert page.title() == "Trade in a simulated world, 2019, 2020"
    assert page.locator("script").count() == 1
    assert SCRIPT in page.inner_text("#findings")
    assert SCRIPT in page.locator("td").all_text_contents()


@pytest.mark.parametrize("width", [320, 390, 1400])
def test_it_fits_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(OVERFLOW) == 0
    assert page.evaluate("Math.min(...[...document.images].map(i => i.width))") > 250


def test_print_unfolds_all_and_cuts_off_no_table(page):
    page.set_viewport_size({"width": 673, "height": 1000})  # A4, less the margins
    assert not page.locator("details table").first.is_visible()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert all(table.is_visible() for table in page.locator("table").all())
    assert page.evaluate(OVERFLOW) == 0
    assert page.pdf(format="A4").startswith(b"%PDF")


def test_tables_sort_by_value_and_by_text(page):
    table = page.locator("figure", has_text="positions.csv").locator("table")
    page.locator("details", has_text="positions.csv").locator("summary").click()

    def sorted_by(column):
        table.locator("th button").nth(column).click()
        return table.locator(f"td:nth-child({column + 1})").all_inner_texts()

    rising = [int(text.replace(",", "")) for text in sorted_by(2)]
    assert rising == sorted(rising)
    assert rising[0] < 1000 < rising[-1]  # as text, these would sort otherwise
    assert [int(text.replace(",", "")) for text in sorted_by(2)] == rising[::-1]
    names = sorted_by(0)
    assert names == sorted(names)


def test_a_notebook_shows_the_page(browser):
    report = nt.report.build(nx.path_graph(2))
    page = browser.new_page()
    page.set_content(report._repr_html_())
    assert "too small" in page.frame_locator("iframe").locator("#findings").inner_text()


def least_difference(browser, colours, deficiency):
    """Between any two colours, as Chromium shows them to a colour-blind reader."""
    with browser.new_context(viewport={"width": 10, "height": 10 * len(colours)}) as context:
        page = context.new_page()
        bars = "".join(f'<div style="height: 10px; background: {each}"></div>' for each in colours)
        page.set_content(f'<body style="margin: 0">{bars}')
        session = context.new_cdp_session(page)
        session.send("Emulation.setEmulatedVisionDeficiency", {"type": deficiency})
        seen = imread(io.BytesIO(page.screenshot()))[5::10, 5, :3]
    return min(np.linalg.norm(a - b) for a, b in combinations(seen, 2))


@pytest.mark.parametrize("deficiency", ["protanopia", "deuteranopia", "tritanopia"])
def test_colours_that_share_a_figure_stay_apart(browser, deficiency):
    scale = matplotlib.colormaps[style.DIVERGING]
    for colours in (
        [style.BLUE, style.YELLOW, style.BLACK],
        [style.BLUE, style.ORANGE],
        [style.SKY, style.YELLOW, style.GREY],
        [to_hex(scale(at)) for at in (0.1, 0.5, 0.9)],
    ):
        assert least_difference(browser, colours, deficiency) > 0.2


def test_red_and_green_would_not(browser):
    assert least_difference(browser, ["#d62728", "#2ca02c"], "deuteranopia") < 0.2


def test_the_first_screen_holds_the_findings_and_the_picture(page):
    page.set_viewport_size({"width": 1400, "height": 900})
    box = page.locator("#first-screen").bounding_box()
    assert box["y"] + box["height"] < 900
    assert page.locator("#first-screen img").count() == 2  # and the shares explained
