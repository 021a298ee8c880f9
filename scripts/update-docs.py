"""Rewrites the documentation that comes from the programs themselves. `make docs` runs it."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
BEGIN, END = '.\\" make docs rewrites from here\n', '.\\" make docs rewrites up to here\n'
OPTION = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))? +(.*(?:\n {10,}.*)*)", re.MULTILINE)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def roff(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-")
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.MULTILINE)


def options_of(help_text: str) -> list[str]:
    """One tagged paragraph for each option that a --help lists."""
    paragraphs = []
    for letter, name, value, meaning in OPTION.findall(help_text.partition("\nOptions:")[2]):
        forms = ", ".join(f"\\fB{roff(form)}\\fR" for form in (letter, name) if form)
        operand = f" \\fI{roff(value)}\\fR" if value else ""
        paragraphs.append(f".TP\n{forms}{operand}\n{roff(' '.join(meaning.split()))}.\n")
    return paragraphs


def prose(text: str) -> str:
    """A paragraph with an indented line is an example or a table, and keeps its layout."""
    return "".join(
        f".PP\n.nf\n{roff(part)}\n.fi\n" if re.search(r"^ ", part, re.MULTILINE)
        else f".PP\n{roff(part)}\n"
        for part in text.strip("\n").split("\n\n")).removeprefix(".PP\n")


def admitctl_commands(program: Path) -> str:
    overview = output(program, "--help").partition("\nCommands:\n")[2].partition("\n\n")[0]
    helps = [output(program, line.split()[0], "--help") for line in overview.splitlines()]
    common = [option for option in options_of(helps[0])
              if all(option in options_of(other) for other in helps)]
    page = ".SH OPTIONS\nEvery command takes these.\n" + "".join(common) + ".SH COMMANDS\n"
    for help_text in helps:
        usage, _, about = help_text.partition("\nOptions:")[0].partition("\n")
        page += f".SS {roff(usage.removeprefix('Usage: admitctl '))}\n{prose(about)}"
        page += "".join(option for option in options_of(help_text) if option not in common)
    return page


def man_page(name: str, generated: str) -> tuple[Path, str]:
    path = DOCS / "man" / name
    head, rest = path.read_text(encoding="utf-8").split(BEGIN)
    return path, head + BEGIN + generated + END + rest.split(END)[1]


def pages(build: Path) -> list[tuple[Path, str]]:
    return [
        (DOCS / "reference.md", output(build / "reference", "markdown")),
        man_page("admitd.yaml.5", output(build / "reference", "roff")),
        man_page("admitd.8", "".join(options_of(output(build / "admitd", "--help")))),
        man_page("admitctl.1", admitctl_commands(build / "admitctl")),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with the built programs")
    parser.add_argument("--check", action="store_true", help="only fail if a page is stale")
    arguments = parser.parse_args()
    stale = [(path, text) for path, text in pages(arguments.build.resolve())
             if not path.exists() or path.read_text(encoding="utf-8") != text]
    for path, text in stale:
        if arguments.check:
            print(f"{path} is stale; run `make docs`", file=sys.stderr)
        else:
            path.write_text(text, encoding="utf-8")
    return int(arguments.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
