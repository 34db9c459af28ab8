"""The page in Chromium and in Firefox, with Mesa's WebGL in software."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from report.meshes import grid
from report.report_support import made_up, rendered, with_bands, with_later_state, with_mesh, with_suggestions

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")
# Each browser's program and its driver, as Debian and conda-forge name them.
PROGRAMS = {"Chrome": ("chromium", "chromedriver"), "Firefox": ("firefox-esr", "geckodriver")}
CHROMIUM_FLAGS = [
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-gpu-compositing",
    "--enable-gpu",
    "--use-angle=gl",
    "--ignore-gpu-blocklist",
]
PATIENCE = 60  # seconds
MARKUP = "</script><i id=injected>x</i><!--"
LINK = '<a href="#injected">a</a>&amp;'
STAGE = "document.querySelector('[data-kind=pairs] .stage')"
# Where the camera is, by WebGL's own account.
EYE = f"Object.values({STAGE}._fullLayout.scene._scene.getCamera().eye)"
HEIGHT = f"{STAGE}.data?.[0].z[0]"  # of a corner of the plate, where the modes are largest
CHART = "document.querySelector('.chart')"


class Browser:
    def __init__(self, driver):
        self.driver = driver
        if driver.name == "firefox":  # whose usual window cannot be as narrow as a phone
            first = driver.current_window_handle
            driver.execute_script("open('about:blank', '', 'popup')")
            driver.switch_to.window(next(each for each in driver.window_handles if each != first))

    def resize(self, width, height):
        """The page's size. The window around it is larger, and follows only after a while."""

        def fits(driver):
            if self.value("[innerWidth, innerHeight]") == [width, height]:
                return True
            if driver.name == "chrome":
                size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
                driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            else:
                wide, high = self.value("[outerWidth - innerWidth, outerHeight - innerHeight]")
                driver.set_window_size(width + wide, height + high)
            return False

        waiting.WebDriverWait(self.driver, PATIENCE, 0.05).until(fits)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        return waiting.WebDriverWait(self.driver, PATIENCE, 0.05).until(
            lambda _: self.value(expression), expression
        )

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def shown(self, selector):
        """The text and the box of each element that can be seen."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility({visibilityProperty: true}))
            .map((each) => ({text: each.textContent, ...each.getBoundingClientRect().toJSON()}))"""
        return self.driver.execute_script(script, selector)

    def drag(self, selector, start, by):
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(self.find(selector), *start).click_and_hold()
        actions.move_by_offset(*by).move_by_offset(*by).release().perform()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    results = with_mesh(made_up(4, names=(MARKUP, LINK)), grid("quad4", (8, 4, 0), (0.6, 0.3, 0)))
    # Two points so close that their labels would overlap.
    results.points.loc[1, ["x", "y"]] = results.points.loc[0, ["x", "y"]] + 0.002
    results = with_suggestions(with_bands(with_later_state(results, LINK)), MARKUP)
    # Leave out a stretch of lines, as between two bands.
    curves = results.curves[~results.curves["frequency_hz"].between(45, 55)]
    findings = [("poor_fit", f"{n}Y+/1Y+", "It misses.", "caution") for n in (1, 4)]
    findings += [(code, "the test", "It is so.", "caution") for code in ("starts_disagree", "poor_coherence")]
    results = replace(
        results,
        curves=curves.assign(coherence=1 - 1 / curves["frequency_hz"]),
        findings=pd.DataFrame(findings, columns=results.findings.columns),
        summary=results.summary | {"verdict": "caution"},
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(rendered(results, MARKUP), encoding="utf-8")
    return path, results


@pytest.fixture(params=PROGRAMS)
def browser(request, monkeypatch):
    name = request.param
    if missing := [program for program in (*PROGRAMS[name], "Xvfb") if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    program, driver = map(shutil.which, PROGRAMS[name])
    options = getattr(webdriver, f"{name}Options")()
    options.binary_location = program
    for flag in ["--headless", *CHROMIUM_FLAGS * (name == "Chrome")]:
        options.add_argument(flag)
    if name == "Firefox":
        options.set_preference("webgl.force-enabled", True)
    # Even a browser without a window needs a display for Mesa.
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as display:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(display.stdout.readline())}")
            with getattr(webdriver, name)(options, getattr(webdriver, f"{name}Service")(driver)) as started:
                yield Browser(started)
        finally:
            display.terminate()


def test_the_page_in_a_browser(browser, report):
    """One test, since starting the browser takes much of the time."""
    path, results = report
    browser.resize(1366, 768)
    browser.driver.get(path.as_uri())
    browser.value(
        "window.faults = [], ['error', 'unhandledrejection']"
        ".forEach((kind) => addEventListener(kind, (event) => faults.push(kind + event.message)))"
    )
    assert browser.shown("#next")[0]["bottom"] < 768
    assert browser.value("[...document.images].every((image) => image.naturalWidth)")
    browser.resize(920, 480)
    check_links(browser)
    check_chart(browser, results.curves)
    browser.resize(375, 600)
    check_phone(browser)
    check_pairs(browser)
    check_points(browser)
    assert not browser.value("document.querySelector(\"#injected, [href='#injected']\")")
    assert f"{MARKUP} ({LINK})" in [cell["text"] for cell in browser.shown("td.name")]
    assert not browser.value("faults")
    assert not browser.value(
        "performance.getEntriesByType('resource').filter((each) => !/^data:/.test(each.name))"
    )
    # No script but the page's own may run.
    browser.value(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))"
    )
    assert browser.driver.title == MARKUP
    if browser.driver.name == "chrome":  # Firefox cannot be asked to show a page as it is printed
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        assert len(browser.shown("img")) == browser.value("document.images.length")
        assert not browser.shown("button, select, .stage, nav")
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    plain = path.with_name(f"{browser.driver.name}.html")
    plain.write_text(
        re.sub("(?s)<script>.*?</script>", "", path.read_text(encoding="utf-8")), encoding="utf-8"
    )
    browser.driver.get(plain.as_uri())
    # The suggestions, the changes, the points, two COMACs and four pairs.
    assert len(browser.shown(".view > img, .shapes img")) == 9
    assert not browser.shown("button, select, .stage")


def check_links(browser):
    """A finding opens what is folded, and the contents stay in view."""
    browser.find("#verdict a[href='#starts']").click()
    browser.until("document.getElementById('starts').open")
    assert 0 <= browser.shown("#starts table")[0]["top"] < 480
    assert 0 <= browser.shown("nav a")[0]["top"] < 100
    browser.until("document.querySelector('nav [aria-current]').hash !== '#summary'")


def check_chart(browser, curves):
    """The first channel fits best, and so has no still picture: its finding opens its chart."""
    browser.find("nav a[href='#findings']").click()
    browser.find(".finding summary").click()
    browser.find(".finding a[href='#channel-0']").click()
    browser.until(f"{CHART}.querySelector('.nsewdrag')")
    traces = browser.value(f"{CHART}.data.map(({{name, x, y}}) => ({{name, x, y}}))")
    level, phase, coherence = (pd.DataFrame(trace) for trace in traces if trace["name"] == "measured")
    own = curves[curves["channel"] == 0]
    measured = (own["measured_real"] + 1j * own["measured_imag"]).to_numpy()
    assert level["y"].isna().sum() == 2  # after each of the two bands
    assert level["x"].dropna().to_numpy() == pytest.approx(own["frequency_hz"].to_numpy(), abs=1e-4)
    assert level["y"].dropna().to_numpy() == pytest.approx(20 * np.log10(np.abs(measured)), abs=0.011)
    turns = np.exp(1j * np.radians(phase["y"].dropna().to_numpy()))
    assert turns == pytest.approx(measured / np.abs(measured), abs=0.005)
    assert coherence["y"].dropna().to_numpy() == pytest.approx(own["coherence"].to_numpy(), abs=0.0011)
    assert pd.Series(traces[0]["y"]).max() == pytest.approx(own["db_high"].max(), abs=0.011)
    browser.drag(".nsewdrag", (-100, -50), (40, 30))
    browser.until(f"{CHART}.layout.xaxis.range.reduce((low, high) => high - low) < 30")
    browser.find("dialog button").click()


def check_phone(browser):
    """Neither the page nor a table scrolls sideways."""
    browser.find("nav a[href='#summary']").click()
    browser.value("document.querySelectorAll('details:not(.gallery)').forEach((each) => (each.open = true))")
    assert browser.value("document.documentElement.scrollWidth") <= 375
    assert not [table["text"] for table in browser.shown("table") if table["right"] > 375]


def check_pairs(browser):
    """One click shows the worst point of the worst pair, and the view stays as the user has turned it."""
    browser.find("a.worst").click()
    # The largest motion is drawn as 8 % of the diagonal.
    assert browser.until(HEIGHT) == 800
    assert browser.value("document.querySelector('select').value") == "pair-2"
    assert browser.shown(".live td")[0]["text"] == "12"
    assert browser.until(f"{STAGE}.querySelector('.annotation-text')?.textContent").startswith("12: ")
    home = np.array(browser.value(EYE))
    browser.drag("[data-kind=pairs] .stage", (-80, 100), (35, 10))
    browser.until(f"Math.hypot(...{EYE}.map((value, axis) => value - {home.tolist()}[axis])) > 0.3")
    distance = browser.value(f"Math.hypot(...{EYE})")
    wheel = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(
        browser.find("[data-kind=pairs] .stage")
    )
    webdriver.ActionChains(browser.driver).scroll_from_origin(wheel, 0, -200).perform()
    browser.until(f"Math.hypot(...{EYE}) < {0.99 * distance}")
    turned = browser.value(f"Object.values({STAGE}.layout.scene.camera.eye)")

    # From the first screen, where the view has given its WebGL context back.
    browser.find("nav a[href='#summary']").click()
    browser.until(f"!{STAGE}.querySelector('canvas')")
    browser.value("document.querySelector(\"#summary a[href='#pair-1']\").click()")
    browser.until(HEIGHT)
    assert browser.value("document.querySelector('select').value") == "pair-1"
    browser.find(".play").click()
    browser.until(f"{HEIGHT} < 700")
    browser.find(".play").click()
    assert browser.value(EYE) == pytest.approx(turned, abs=0.01)
    browser.find("[data-kind=pairs] .reset").click()
    browser.until(f"Math.hypot(...{EYE}.map((value, axis) => value - {home.tolist()}[axis])) < 0.01")


def check_points(browser):
    browser.find("nav a[href='#points']").click()
    view = "#points ~ .view"
    browser.until(f"document.querySelectorAll('{view} .annotation-text').length === 15")
    labels = browser.shown(f"{view} .annotation-text-g")
    assert {"1", "15"} <= {label["text"] for label in labels} and len(labels) < 15
    for a, b in combinations(labels, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )
    browser.value("document.querySelector('[data-kind=regions]').scrollIntoView()")
    browser.until("document.querySelector('[data-kind=regions] .stage').textContent === '12'")
