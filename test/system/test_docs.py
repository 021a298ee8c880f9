"""The manual's examples work, and its links lead somewhere."""

import csv
import os
import re
import shutil

import pytest

from arm_example import START, gravity_in_flange
from harness import BUILD, FORCE, PATIENCE, REFERENCE, ROOT, admitctl, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(),
                      re.DOTALL | re.MULTILINE)


def copy_urdfs(folder):
    for urdf in (ROOT / "config").glob("*.urdf"):
        shutil.copy(urdf, folder)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("text", [pytest.param(text, id=f"{page.name}-{number}") for page in PAGES
                                  for number, (_, text) in enumerate(blocks(page, "yaml"))])
def test_a_yaml_example_passes_check(tmp_path, text):
    copy_urdfs(tmp_path)
    (tmp_path / "example.yaml").write_text(text)
    assert admitctl("check", tmp_path / "example.yaml").stdout.startswith("valid")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_tuning_guides_commands_work_on_a_running_daemon(start_daemon, tmp_path):
    text = (ROOT / "config/starting-point.yaml").read_text()
    text = re.sub(r"modbus:\n.*\n", "sharedMemory: {enable: true}\n", text)
    text = re.sub(r"    supervision:.*\n", "", text)
    text += "    watchdog: {timeout: 60s}\n    supervision: {maxLateness: 0}\n"
    daemon = start_daemon(text + "realtime: {required: false}\n")
    commands = "".join(text for _, text in blocks(ROOT / "docs/tuning.md", "sh"))
    with daemon.client() as client:
        client.claim("x")
        client["x/run"], client[REFERENCE], client[FORCE] = 1, 0, 0.3
        client.exchange(PATIENCE)
        printed = run("sh", "-ec", commands, cwd=tmp_path, env={
            **os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}",
            "ADMITD_RUNTIME_DIR": str(daemon.runtime_dir)}).stdout
    assert "x/admittance/massCoefficient 6\nx/admittance/dampingCoefficient 120\n" in printed
    assert re.search(r"contact +stable", printed) and (tmp_path / "push.png").exists()


def test_the_arms_first_steps_move_a_simulated_tool_as_far_as_they_say(tmp_path):
    page = ROOT / "docs/arm.md"
    copy_urdfs(tmp_path)
    (tmp_path / "arm.yaml").write_text(blocks(page, "yaml")[0][1])
    done = run("sh", "-ec", "".join(text for _, text in blocks(page, "sh")), cwd=tmp_path,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    *_, last = csv.DictReader((tmp_path / "trial.csv").read_text().splitlines())
    assert float(last["arm/pose/y"]) == pytest.approx(0.1, abs=1e-3)
    assert (tmp_path / "path.png").exists() and "warning" not in done.stderr


class PushedRobot:
    """It holds the manual's payload, and is pushed down until its elbow has bent by 0.05 rad."""

    def __init__(self):
        self.positions, self.cycles = START, 0

    def is_on(self):
        self.cycles += 1
        assert self.cycles < 5000
        return self.positions[2] < START[2] + 0.05

    def wrench(self):
        x, y, z = (1.5 * g for g in gravity_in_flange(self.positions))
        return x, y, z + 20, -0.08 * y, 0.08 * x, 0

    def joints(self):
        return self.positions

    def enabling_switch(self):
        return self.cycles > 3

    def servo_to(self, positions):
        self.positions = positions


def test_the_arms_example_client_guides_a_robot(make_daemon, monkeypatch):
    page = ROOT / "docs/arm.md"
    text = blocks(page, "yaml")[0][1].replace("supervision: {", "supervision: {maxLateness: 0, ")
    daemon = make_daemon(text + "    watchdog: {timeout: 60s}\n")
    copy_urdfs(daemon.file.parent)
    daemon.start()
    monkeypatch.setenv("ADMITD_RUNTIME_DIR", str(daemon.runtime_dir))
    client, robot = {}, PushedRobot()
    exec(blocks(page, "python")[0][1], client)
    client["guide"](robot)
    assert sum(robot.positions) == pytest.approx(sum(START), abs=1e-3), "the tool has not tilted"
