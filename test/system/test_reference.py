"""The programs describe themselves, and the documentation that comes from that is current."""

import re
import sys

import pytest

from harness import ADMITCTL, ADMITD, BUILD, ROOT, admitctl, run

VERSION = re.search(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
COMMANDS = re.findall(r"^  (\w+) ", admitctl("--help").stdout, re.MULTILINE)


def test_generated_pages_are_current():
    run(sys.executable, ROOT / "scripts/update-docs.py", "--check", BUILD)


def test_every_key_of_a_dump_is_in_the_reference_and_the_man_page(start_daemon):
    daemon = start_daemon((ROOT / "config/demo.yaml").read_text().replace(
        "modbus:\n  listen: 127.0.0.1:1502", "sharedMemory: {enable: true}"))
    keys = set(re.findall(r"(\w+):", daemon.ctl("dump").stdout))
    assert "naturalFrequency" in keys
    reference = (ROOT / "docs/reference.md").read_text()
    man_page = (ROOT / "docs/man/admitd.yaml.5").read_text()
    assert [key for key in keys if f"{key}`" not in reference or f"{key}\\fR" not in man_page] == []


@pytest.mark.parametrize("words", [[ADMITD], [ADMITCTL], *([ADMITCTL, name] for name in COMMANDS)],
                         ids=["admitd", "admitctl", *COMMANDS])
def test_help_and_version(words):
    program, *command = words
    for flag in ("--help", "-h"):
        done = run(*words, flag)
        assert done.stdout.startswith(" ".join(["Usage:", program.name, *command]))
        assert done.stderr == ""
    assert run(*words, "--version").stdout == f"{program.name} {VERSION}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_each_command_and_option(command):
    page = (ROOT / "docs/man/admitctl.1").read_text().replace("\\-", "-")
    section = re.search(rf"^\.SS {command}\b.*?(?=^\.S[SH] )", page, re.MULTILINE | re.DOTALL)[0]
    common = page.partition(".SH COMMANDS")[0]
    options = admitctl(command, "--help").stdout.partition("\nOptions:")[2]
    for option in re.findall(r"--[\w-]+", options):
        assert option in section + common
