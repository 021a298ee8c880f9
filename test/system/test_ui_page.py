"""The page of `admitctl ui` in headless Chromium, against the real daemon."""

import contextlib
import csv
import math
import os
import signal

import pytest
import yaml

from harness import (POSITION, ROOT, SANITIZED, admittance, axis, configuration, exchange_until,
                     free_port, start_pushing, wait_until, with_shm)
from ui_client import Server, chromium, missing_for_browser

DAMPING = "x/admittance/dampingLookup"
DEAD_ZONE = "x/admittance/measuredTorqueDeadZone"
SENSED = "x/admittance/sensedForce"
MARKUP = "<img src=x onerror=alert(1)><b id=injected>"

pytestmark = pytest.mark.skipif(SANITIZED, reason="the page is the same in every build")


@pytest.fixture(scope="module")
def browser():
    if package := missing_for_browser():
        (pytest.fail if os.environ.get("ADMITD_REQUIRE_ALL") == "1" else pytest.skip)(
            f"{package} is not installed")
    with chromium() as browser:
        yield browser


class Page:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def open(self, tab):
        self.browser.get(f"{self.url}#{tab}")
        wait_until(lambda: self.text("#unit-state") not in ("", "unknown"), "the first status")
        return self

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def text(self, selector):
        """Of all that match and can be seen."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter((e) => e.checkVisibility()).map((e) => e.innerText || "
                        "e.textContent).join('\\n')", selector)

    def wait_for_text(self, selector, text):
        wait_until(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def find(self, selector):
        return wait_until(lambda: self.run(
            "return [...document.querySelectorAll(arguments[0])].find((e) => e.checkVisibility())",
            selector), selector)

    def named(self, label):
        return self.find(f'[aria-label="{label}"], [id="{label}"]')

    def button(self, text, within="body"):
        return self.run("return [...document.querySelectorAll(arguments[1] + ' button')].find("
                        "(e) => e.checkVisibility() && e.textContent === arguments[0])",
                        text, within)

    def press(self, text, within="body"):
        """Again if need be, as a busy machine can disable it for a moment."""
        wait_until(lambda: self.run(
            "const e = arguments[0]; return e && !e.disabled && !e.click()",
            self.button(text, within)), f"the button {text}")

    def type(self, label, text):
        from selenium.webdriver import Keys
        self.named(label).send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def value(self, label):
        return self.named(label).get_property("value")

    def choose(self, label, value):
        from selenium.webdriver.support.select import Select
        Select(self.find(f'select[aria-label="{label}"]')).select_by_value(value)

    def figures(self, path):
        """The scope's last, min, max and mean, and then the cursors' columns."""
        row = next((line for line in self.text(".figures tr").splitlines()
                    if line.startswith(path + "\t")), "")
        return [float(cell.replace("–", "nan")) for cell in row.split("\t")[2:]] or [math.nan] * 7

    def in_module(self, name, body):
        """Runs the body of an async function in the page, with that module as `m`."""
        return self.browser.execute_async_script(
            f"import('./{name}.js').then(async (m) => {{ {body} }})"
            ".catch(String).then(arguments[0])")


@pytest.fixture
def show(browser):
    """Opens a daemon's page. Any error in a script, or breach of the policy, fails the test."""
    with contextlib.ExitStack() as cleanup:
        def open_page(daemon, tab, *options):
            server = cleanup.enter_context(
                Server(daemon.runtime_dir, "--listen", "127.0.0.1:0", *options))
            return Page(browser, server.url).open(tab)

        yield open_page
        browser.get("about:blank")
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def pushed(hand=5, **changes):
    world = hand if isinstance(hand, dict) else {"hand": hand}
    return configuration(axis(startPosition=0, world=world, **changes), retuneTime=0)


def curved(**changes):
    return pushed(admittance=admittance(dampingLookup={"x": [0, 0.2], "y": [40, 60]}), **changes)


def with_arm(**changes):
    config = yaml.safe_load((ROOT / "config/demo-ui.yaml").read_text())
    config["arms"][0].update({"urdf": str(ROOT / "config/six-joint-arm.urdf"), **changes})
    return config


def test_a_fault_is_explained_and_clear_asks_first(start_daemon, show):
    daemon = start_daemon(pushed(supervision={"maxLateness": 0, "maxForce": 1}))
    page = show(daemon, "overview")
    page.wait_for_text("[data-unit=x]", "beyond supervision/maxForce")
    page.wait_for_text("[data-unit=x]", "Remove the cause")
    page.press("Clear")
    page.press("Clear", "dialog")
    page.wait_for_text("[data-unit=x] [role=status]", "the cause of the fault is still there")

    daemon.ctl("set", "x/supervision/maxForce", "0")
    page.press("Clear")
    assert "may move at once" in page.text("dialog")
    page.browser.switch_to.active_element.send_keys("\n")
    wait_until(lambda: not page.text("dialog"))
    assert daemon.status()["axes"][0]["state"] == "faulted"
    page.press("Clear")
    page.press("Clear", "dialog")
    page.wait_for_text("#unit-state", "running")
    page.press("Tare")
    page.press("Tare", "dialog")
    wait_until(lambda: abs(daemon.get("x/tareOffset")) == pytest.approx(5))


def test_a_failing_device_is_shown_with_its_cause(start_daemon, show):
    device = {"name": "cell", "address": f"127.0.0.1:{free_port()}",
              "read": [{"name": "force", "address": 0}]}
    daemon = start_daemon(configuration(
        axis(connect={"admittance/measuredTorque": "cell/force"}), devices=[device]))
    show(daemon, "overview").wait_for_text('[aria-label="Device cell"] .bad', "failing: ")


def test_old_values_never_pass_for_live_and_it_carries_on(start_daemon, show):
    daemon = start_daemon(pushed())
    page = show(daemon, "tuning")
    page.type(DEAD_ZONE, "0.7")
    for leave, come_back in ((lambda: daemon.process.send_signal(signal.SIGSTOP),
                              lambda: daemon.process.send_signal(signal.SIGCONT)),
                             (daemon.kill, daemon.start)):
        page.wait_for_text(".feel", "80 N s/m")
        leave()
        page.wait_for_text("#banner", "nothing here is live")
        wait_until(lambda: not page.text(".feel"), "the values to go")
        page.find('[aria-label="Live"] .old')
        assert page.text("#unit-state") == "unknown" and not page.named("apply").is_enabled()
        come_back()
        wait_until(lambda: not page.text("#banner"), "the banner to go")
    assert page.value(DEAD_ZONE) == "0.7"
    page.press("Apply")
    daemon.wait_for(DEAD_ZONE, 0.7)


def test_without_the_token_or_the_right_it_says_so(start_daemon, show):
    page = show(start_daemon(pushed()), "overview", "--read-only")
    page.wait_for_text("#mode", "read-only")
    assert not any(page.button(name).is_enabled() for name in ("Tare", "Reset", "Clear"))
    page.browser.get(page.url.split("?")[0])
    page.wait_for_text("#banner", "token")


def test_names_and_messages_stay_text(make_daemon, show):
    daemon = make_daemon(with_arm())
    urdf = daemon.file.with_name("arm.urdf")
    urdf.write_text((ROOT / "config/six-joint-arm.urdf").read_text().replace(
        '<joint name="waist"', '<joint name="%s"' % MARKUP.replace("<", "&lt;")))
    daemon.file = daemon.file.with_name(MARKUP + ".yaml")
    daemon.write(with_arm(urdf=str(urdf)))
    page = show(daemon.start(), "overview")
    (daemon.state_dir / f"flight-1-{MARKUP}-fault4.rec").write_text("")
    for tab in "overview", "arm", "records":
        page.open(tab).wait_for_text(f"#{tab}", MARKUP)
    page.open("tuning").type(DEAD_ZONE, MARKUP)
    page.wait_for_text("#refusal", "<img")
    assert page.run("return document.querySelectorAll('img, #injected').length") == 0


def test_the_scope_catches_one_tick_and_saves_every_tick(start_daemon, show, tmp_path):
    spike = {"hand": {"x": [0.0995, 0.1, 0.1005], "y": [0, -9, 0]}, "repeat": "300ms"}
    page = show(start_daemon(pushed(spike)), "scope")
    page.choose("Trigger signal", SENSED)
    page.type("Trigger level", "4")
    wait_until(lambda: page.figures(SENSED)[2] == 9, "the peak")
    for _ in range(5):
        page.named("Zoom in").click()
    page.press("Arm the trigger")
    page.wait_for_text("#scope-note", "Paused")
    assert "0.000 s: trigger" in page.text(".marks")

    page.type("Find a signal", "damper force\n")
    wait_until(lambda: page.figures("x/admittance/damperForce")[2] != 0
               and not math.isnan(page.figures("x/admittance/damperForce")[2]), "its past")
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                 {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.press("CSV")
    file = tmp_path / "scope.csv"
    wait_until(lambda: file.exists() and file.stat().st_size)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert [round(float(row["time"]) * 1000) for row in rows] == list(range(len(rows)))
    assert [index for index, row in enumerate(rows) if float(row[SENSED])] == [78]

    page.find(".tools input[type=checkbox]").click()
    page.run("arguments[0].value = 0.25; arguments[0].dispatchEvent(new Event('input'))",
             page.named("Cursor A"))
    wait_until(lambda: page.figures(SENSED)[4:] == [9, 0, -9], "the cursors")


def test_thinning_keeps_every_peak_and_breaks_at_a_gap(start_daemon, show):
    rows, missing = show(start_daemon(pushed()), "overview").in_module("trace", """
        const trace = new m.Trace(0.001, 60000, 1);
        for (let first = 0; first < 200000; first += 5000) {
          const ticks = Array.from({length: 5000}, (_, i) => first + i);
          const rows = ticks.flatMap((t) => [t, t % 997 ? 0 : t % 2 ? t : -t]);
          if (first !== 170000) trace.append(['a'], {rows: new Float64Array(rows), marks: []});
        }
        return [trace.thinned(['a'], [150000, 200000], 100), trace.missingIn([150000, 200000])];""")
    assert len(rows) < 210 and missing == 5000 and [row[1] for row in rows].count(None) == 1
    assert [row[1] for row in rows if row[1]] == [
        t if t % 2 else -t for t in range(150000, 200000) if t % 997 == 0
        and not 170000 <= t < 175000]


def test_the_spectrum_finds_a_sine_and_retunes_are_marked(start_daemon, show):
    sine = {"hand": {"x": [i / 1000 for i in range(41)],
                     "y": [round(3 * math.sin(i * math.pi / 20), 6) for i in range(41)]},
            "repeat": "40ms"}
    daemon = start_daemon(pushed(sine))
    page = show(daemon, "scope")
    page.choose("Plot", "spectrum")

    def reads_right():
        words = page.text(".plots .legend").partition(SENSED + ": ")[2].split()
        return words and (float(words[0]), float(words[2])) == pytest.approx((3, 25), rel=0.03)

    wait_until(reads_right, "3 N at 25 Hz")
    page.choose("Plot", "against")
    page.wait_for_text(".plots .legend", f"{SENSED} against {POSITION}")
    page.choose("Plot", "time")
    daemon.ctl("set", DAMPING, "55")
    page.wait_for_text(".marks", f"retune {DAMPING}/y: 40 → 55")
    assert page.text(".plots .legend b").split() == ["N", "m/s", "m"]
    page.find(".plots .stack").send_keys(" +")
    page.wait_for_text("#scope-note", "Paused")
    page.wait_for_text(".width", "5 s")


def test_a_fault_triggers_the_scope_and_its_record_opens_at_it(start_daemon, show):
    daemon = start_daemon(pushed())
    page = show(daemon, "scope")
    wait_until(lambda: page.figures(SENSED)[0] == -5)
    page.choose("Trigger", "fault")
    for _ in range(4):
        page.named("Zoom in").click()
    page.press("Arm the trigger")
    page.wait_for_text("#scope-note", "Waiting")
    before = page.figures(POSITION)[0]
    wait_until(lambda: page.figures(POSITION)[0] != before, "a look with the trigger armed")
    daemon.ctl("set", "x/supervision/maxForce", "1")
    page.wait_for_text(".marks", "0.000 s: fault x: fault 4")

    page.open("records").wait_for_text("#records", "4, force over range")
    page.press("Open")
    page.wait_for_text("#scope-note", "Flight record flight-000001-x-fault4.rec")
    page.wait_for_text(".marks", "0.000 s: fault x: fault 4")
    wait_until(lambda: page.figures("x/state")[:3] == [3, 1, 3], "the record's states")
    page.press("Back to live")
    page.wait_for_text("#scope-note", "Live")


def test_every_parameter_has_a_field(start_daemon, show):
    daemon = start_daemon(with_arm())
    page, fields = show(daemon, "tuning"), set()
    for unit, path in ("x", DEAD_ZONE), ("arm", "arm/translation/maxVelocity"):
        page.choose("Unit", unit)
        page.named(path)
        page.wait_for_text('[aria-label="Predicted response"] .legend', "m/s")
        fields |= set(page.run(
            "return [...document.querySelectorAll('.form [id]')].map(e => e.id)"))
    assert {line.split()[0] for line in daemon.ctl("list").stdout.splitlines()
            if not line.endswith((" input", " output"))} <= fields
    page.wait_for_text(".verdict", "translation: mass M\t8 kg")
    page.wait_for_text(".verdict", "rotation: mass M\t0.3 kg m²")
    page.type("Find a parameter", "payload mass")
    assert "kg" in page.text(".field") and "Range: " in page.text(".field")
    assert "maxVelocity" not in page.text(".form label")


def test_a_change_is_previewed_applied_whole_and_undone(start_daemon, show):
    from selenium.webdriver import Keys
    daemon = start_daemon(pushed())
    page, original = show(daemon, "tuning"), daemon.status()["hash"]
    page.type(DAMPING + " y1", "100")
    page.type(DEAD_ZONE, "0")
    page.wait_for_text("#new-warnings", "creep")
    page.wait_for_text(".verdict", "time constant M/D\t0.05 s\t0.02 s")
    page.wait_for_text('[aria-label="Predicted response"] .legend', "after Apply")

    page.type(DEAD_ZONE, "-1")
    page.press("Apply")
    daemon.wait_for_log("set refused")
    reason = daemon.ctl("set", DEAD_ZONE, "-1", check=False).stderr.strip().partition(": ")[2]
    page.wait_for_text(f'[data-path="{DEAD_ZONE}"] .refusal', reason)
    assert page.value(DEAD_ZONE) == "-1" and daemon.status()["hash"] == original

    page.type(DEAD_ZONE, "1")
    wait_until(page.named("apply").is_enabled)
    page.named(DEAD_ZONE).send_keys(Keys.CONTROL, Keys.ENTER)
    page.wait_for_text(".feel", "200 N s/m")
    assert (daemon.get(DEAD_ZONE), daemon.log.count("set accepted")) == (1, 1)
    page.wait_for_text("#diff", daemon.ctl("diff", "--yaml").stdout.strip())
    page.press("Undo")
    page.wait_for_text("#outcome", "Undone")
    assert (daemon.status()["hash"], daemon.status()["setValues"]) == (original, 0)
    assert page.value(DAMPING + " y1") == "40"


def test_a_curve_is_dragged_nudged_and_typed(start_daemon, show):
    from selenium.webdriver import ActionChains, Keys
    daemon = start_daemon(curved())
    page, table = show(daemon, "tuning"), f'[data-path="{DAMPING}"]'
    speed = (-80 + math.sqrt(80 ** 2 + 4 * 200 * 5)) / 400
    page.wait_for_text(f"{table} .operating-point", f"now {40 + 100 * speed:.4g} at {speed:.3g}")

    handle = page.find(f"{table} .handle:nth-child(2)")
    ActionChains(page.browser).drag_and_drop_by_offset(handle, -60, 40).perform()
    x, y = (float(page.value(f"{DAMPING} {name}")) for name in ("x2", "y2"))
    assert 0.1 < x < 0.19 and 40 < y < 55
    ActionChains(page.browser).send_keys(Keys.ARROW_UP).perform()
    assert float(page.value(DAMPING + " y2")) > y and float(page.value(DAMPING + " x2")) == x

    page.press("Add a point", table)
    page.type(DAMPING + " x3", "0,5")
    page.wait_for_text(f"{table} > .refusal", "0,5")
    assert page.value(DAMPING + " x3") == "0,5"
    page.type(DAMPING + " x3", "0.5")
    page.press("Apply")
    page.wait_for_text("#outcome", "Applied")
    assert yaml.safe_load(daemon.ctl("get", DAMPING + "/x").stdout) == [0, x, 0.5]


def test_two_pages_see_each_other_and_undo_minds_the_newer_change(start_daemon, show):
    daemon = start_daemon(pushed())
    page = show(daemon, "tuning")
    browser, first = page.browser, page.browser.current_window_handle
    page.type(DEAD_ZONE, "1")
    page.press("Apply")
    page.wait_for_text("#outcome", "Applied")
    page.type(DAMPING + " y1", "77")
    browser.switch_to.new_window("window")
    try:
        assert page.open("tuning").value(DEAD_ZONE) == "1"
        page.type(DEAD_ZONE, "2")
        page.press("Apply")
        page.wait_for_text("#outcome", "Applied")
    finally:
        browser.close()
        browser.switch_to.window(first)
    wait_until(lambda: page.value(DEAD_ZONE) == "2", "the other page's change")
    assert page.value(DAMPING + " y1") == "77"
    page.press("Undo")
    page.wait_for_text("dialog", DEAD_ZONE)
    page.press("Cancel")
    assert daemon.get(DEAD_ZONE) == 2


def test_presets_are_shown_and_undo_lets_a_value_inherit_again(start_daemon, show):
    daemon = start_daemon(with_shm(axis(presets=[
        {"name": "fine", "admittance": {"dampingLookup": 200}}])))
    page, original = show(daemon, "tuning"), daemon.status()["hash"]
    page.wait_for_text("#presets", "admittance/dampingLookup/y: 200")
    with daemon.client() as client:
        start_pushing(client, force=0)
        client["x/preset"] = 1
        exchange_until(client, lambda: client["x/activePreset"] == 1)
        page.wait_for_text("#presets", "active")
        page.wait_for_text(".verdict", "400 N s/m")
    page.press("Edit")
    page.type("x/presets/fine/admittance/massLookup y1", "9")
    page.press("Apply")
    page.wait_for_text("#presets", "admittance/massLookup/y: 9")
    page.press("Undo")
    page.wait_for_text("#outcome", "Undone")
    assert (daemon.status()["hash"], daemon.status()["setValues"]) == (original, 0)


def test_the_diagram_lights_the_clamp_that_acts(start_daemon, show):
    daemon = start_daemon(pushed())
    page = show(daemon, "model")
    page.wait_for_text('[data-block="∫ velocity"]', "0.0625 m/s")
    assert not page.text(".lit")
    daemon.ctl("set", "x/admittance/velocityIntegrator/outputMax", "0.01")
    page.wait_for_text(".lit", "velocityLimit")
    assert page.text(".lit .title") == "∫ velocity"
    page.find('[data-block="Damper"] rect').click()
    wait_until(lambda: page.value("Find a parameter") == "damp")


def test_the_drawn_arm_ends_where_the_daemon_has_its_tool(start_daemon, show):
    daemon = start_daemon(with_arm(tool={"xyz": [0, 0, 0]}, world={"hand": {"fy": 20}},
                                   startPosition=[0.1, 0.4, 1.3, 0.3, 1.2, 0.5],
                                   joints={"maxVelocity": 1, "maxAcceleration": 8,
                                           "maxPosition": [0.15, 2, 2, 2, 2, 2]}))
    page = show(daemon, "arm")
    page.wait_for_text(".joint.held", "1 waist")
    scene = page.in_module("arm", """
        const {values} = await (await import('./api.js')).getJson('values', {unit: 'arm'});
        return m.sceneOf(await m.fetchArm('arm'), values);""")
    assert scene["bones"][-1] == pytest.approx(scene["tool"][3], abs=1e-9)
    assert scene["joints"][-1]["axis"] == pytest.approx(scene["tool"][2], abs=1e-9)
    assert scene["force"] == pytest.approx([0, 20, 0], abs=1e-6)
    assert {corner[1] for corner in scene["walls"][4]["corners"]} == {0.35}
    assert page.run("const c = document.querySelector('.stage canvas'); return c.getContext('2d')"
                    ".getImageData(0, 0, c.width, c.height).data.some((byte) => byte)")


@pytest.mark.parametrize("frame, free, expected", [
    ("base", "all", [0.5, 0.2, 0.05, 0.3]), ("base", "[x, z, ry, rz]", [0.3, 0, 0.03, 0.3]),
    ("tool", "[x, ry]", [0.4 * math.cos(0.2), 0.2, 0.04 * math.cos(0.2) + 0.1 * math.sin(0.2), 0])])
def test_an_arms_tables_operate_in_the_directions_that_yield(start_daemon, show, frame, free,
                                                             expected):
    """The target is a quarter turn about z, and the tool 0.2 rad further about the base's x."""
    found = show(start_daemon(with_arm()), "tuning").in_module("kinds", f"""
        const keys = {{frame: '{frame}', free: '{free}'}};""" + """
        const {values} = await (await import('./api.js')).getJson('values', {unit: 'arm'});
        const at = (table) => ['translation', 'rotation'].map(
            (part) => m.tableInput(`${part}/${table}Lookup`, values, (key) => keys[key]));
        const without = at('stiffness'), half = Math.SQRT1_2;
        const [sine, cosine] = [half * Math.sin(0.1), half * Math.cos(0.1)];
        Object.assign(values, {
            'target/x': values['pose/x'] + 0.3, 'target/y': values['pose/y'] - 0.4,
            'target/z': values['pose/z'], 'target/qz': half, 'target/qw': half,
            'pose/qx': sine, 'pose/qy': -sine, 'pose/qz': cosine, 'pose/qw': cosine,
            'twist/x': 0.03, 'twist/y': 0.04, 'twist/z': 0.1, 'jog/z': 0.1,
            'twist/rx': 0, 'twist/ry': 0, 'twist/rz': 0.3});
        return [...without, ...at('stiffness'), ...at('damping')];""")
    assert found == pytest.approx([0, 0, *expected], abs=1e-9)


def test_on_a_tablet_all_fits_and_every_control_has_a_name(start_daemon, show):
    page = show(start_daemon(with_arm()), "overview")
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": 768, "height": 1024, "deviceScaleFactor": 1, "mobile": True})
    try:
        for tab, drawn in {"overview": "table", "scope": "canvas", "tuning": ".handle",
                           "model": ".block", "arm": ".joint", "records": "p"}.items():
            page.open(tab).find(f"#{tab} {drawn}")
            assert page.run("""
                return [...document.querySelectorAll('input, select, button, .card')]
                  .filter((e) => e.checkVisibility() && (e.getBoundingClientRect().right > 768 ||
                    !(e.ariaLabel || e.textContent || (e.labels || [0]).length)))
                  .map((e) => e.outerHTML.slice(0, 80))""") == []
    finally:
        page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
