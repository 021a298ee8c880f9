"""The manual's examples work, and its links lead somewhere."""

import os
import re

import pytest

from harness import BUILD, FORCE, PATIENCE, REFERENCE, ROOT, admitctl, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(),
                      re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("text", [pytest.param(text, id=f"{page.name}-{number}") for page in PAGES
                                  for number, (_, text) in enumerate(blocks(page, "yaml"))])
def test_a_yaml_example_passes_check(tmp_path, text):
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
