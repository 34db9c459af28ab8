"""The page in Chromium, with WebGL in software."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report.meshes import grid
from report.report_support import made_up, with_bands, with_later_state, with_mesh, with_suggestions

from frfupdate.report.page import render_report

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]
MARKUP = "</script><i id=injected>x</i><!--"
LINK = '<a href="#injected">a</a>&amp;'
STAGES = "document.querySelectorAll('[data-kind=pairs] .stage')"
# Where each view's camera is, by WebGL's own account.
EYES = f"[...{STAGES}].map(stage => Object.values(stage._fullLayout.scene._scene.getCamera().eye))"
HEIGHTS = f"[...{STAGES}].map((stage, side) => stage.data.at(side ? 0 : -1).z[0])"


def test_the_page_in_a_browser(tmp_path):
    """One test, since starting the browser takes much of the time."""
    results = with_mesh(made_up(2, names=(MARKUP, LINK)), grid("quad4", (8, 4, 0), (0.6, 0.3, 0)))
    results = with_suggestions(with_bands(with_later_state(results, LINK)), MARKUP)
    # Leave out a stretch of lines, as between two bands.
    results = replace(results, curves=results.curves[~results.curves["frequency_hz"].between(45, 55)])
    path = tmp_path / "report.html"
    path.write_text(render_report(results, MARKUP), encoding="utf-8")
    with sync_api.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(viewport={"width": 700, "height": 560}, reduced_motion="reduce")
        errors = []
        requests = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        check_still_views(page)
        check_pairs(page)
        check_zoom(page, results.curves)
        assert page.locator("#injected, [href='#injected']").count() == 0
        assert page.locator("td.name", has_text=f"{MARKUP} ({LINK})").count() > 0
        assert not errors
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        check_policy(page)
        page.emulate_media(media="print")
        check_pictures(page)
        page.close()

        page = browser.new_page(java_script_enabled=False)
        page.goto(path.as_uri())
        check_pictures(page)


def come_to(page, view):
    view.evaluate("view => view.scrollIntoView({block: 'center'})")
    view.locator(".stage canvas").last.wait_for()


def check_still_views(page):
    suggestions = page.locator(".view").first
    come_to(page, suggestions)
    sync_api.expect(suggestions.locator(".annotation-text")).to_have_text(["1", "2"])
    points = page.locator("[data-kind=points]")
    come_to(page, points)
    sync_api.expect(points.locator(".annotation-text")).to_have_text([str(n) for n in range(1, 16)])
    sync_api.expect(suggestions.locator("canvas")).to_have_count(0)  # its WebGL context is given back


def check_pairs(page):
    view = page.locator("[data-kind=pairs]")
    come_to(page, view)
    model = view.locator(".stage").last
    # Both sides have a corner of the plate first, where the two modes are largest.
    assert page.evaluate(HEIGHTS) == [800, 800]
    first = model.screenshot()
    view.locator("select").select_option(index=1)
    second = model.screenshot()
    assert second != first

    home = np.array(page.evaluate(EYES))
    view.get_by_text("Play", exact=True).click()
    page.wait_for_function(f"() => {HEIGHTS}.every(height => height < 700)")
    box = model.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 170, box["y"] + 220, steps=2)
    page.mouse.up()
    turned = eyes_after_a_frame(page)
    assert np.linalg.norm(turned - home) > 0.3
    page.mouse.wheel(0, -200)
    nearer = eyes_after_a_frame(page)
    assert np.linalg.norm(nearer) < 0.99 * np.linalg.norm(turned)
    view.get_by_text("Pause", exact=True).click()
    view.get_by_text("Reset the view").click()
    assert np.array(page.evaluate(EYES)) == pytest.approx(home, abs=0.01)


def eyes_after_a_frame(page):
    """The animation must go on, and leave both cameras where the user put one."""
    before = page.evaluate(HEIGHTS)[0]
    page.wait_for_function(f"() => {HEIGHTS}[0] !== {before}")
    test, model = page.evaluate(EYES)
    assert test == pytest.approx(model, abs=0.01)
    return np.array([test, model])


def check_zoom(page, curves: pd.DataFrame):
    page.click("#channel-0 svg.level")
    chart = page.locator("#channel-0 .chart")
    chart.locator(".nsewdrag").first.wait_for()
    traces = chart.evaluate("chart => chart.data.map(({name, x, y}) => ({name, x, y}))")
    level, phase = (pd.DataFrame(trace) for trace in traces if trace["name"] == "measured")
    own = curves[curves["channel"] == 0]
    measured = (own["measured_real"] + 1j * own["measured_imag"]).to_numpy()
    assert level["y"].isna().sum() == 2  # after each of the two bands
    assert level["x"].dropna().to_numpy() == pytest.approx(own["frequency_hz"].to_numpy(), abs=1e-4)
    assert level["y"].dropna().to_numpy() == pytest.approx(20 * np.log10(np.abs(measured)), abs=0.011)
    assert np.exp(1j * np.radians(phase["y"].dropna().to_numpy())) == pytest.approx(
        measured / np.abs(measured), abs=0.005
    )
    assert pd.Series(traces[0]["y"]).max() == pytest.approx(own["db_high"].max(), abs=0.011)

    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 260, box["y"] + 200, steps=2)
    page.mouse.up()
    page.wait_for_function(
        "() => { const [a, b] = document.querySelector('.chart').layout.xaxis.range; return b - a < 30 }"
    )


def check_policy(page):
    """No script but the page's own may run."""
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None


def check_pictures(page):
    """The suggestions, the changes, the points and both sides of four pairs, and every overlay."""
    assert page.locator("svg.picture:visible").count() == 11
    assert page.locator("svg.level:visible").count() == 5
    assert page.locator("button:visible, select:visible, .stage:visible").count() == 0
