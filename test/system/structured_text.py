"""Turns the exported function block into Python, line by line, to check its arithmetic.

This is no compiler for the language: it knows only the few constructs that the template uses.
"""

import re

STATEMENTS = [
    (r"IF (.*) THEN", r"if \1:"),
    (r"FOR (\w+) := (\w+) TO (\w+) DO", r"for \1 in range(\2, \3 + 1):"),
    (r"(\w+)(?: : \w+)? := (.*);", r"\1 = \2"),
]


def translate(source):
    source = re.sub(r"\(\*.*?\*\)", "", source, flags=re.S).replace("LREAL#", "")
    source = source.replace(" = ", " == ").replace(" AND ", " and ").replace(" OR ", " or ")
    source = re.sub(r"\n\s+(or|-) ", r" \1 ", source)
    lines, depth = [], 0
    for line in map(str.strip, source.splitlines()):
        depth -= line in ("END_IF;", "END_FOR;")
        for pattern, python in STATEMENTS:
            if match := re.fullmatch(pattern, line):
                lines.append("    " * depth + match.expand(python))
                depth += python.endswith(":")
    assert depth == 0
    return compile("\n".join(lines), "function block", "exec")


def run(source, demands):
    declarations, body = source.rsplit("END_VAR", 1)
    variables = {"ABS": abs, "LIMIT": lambda low, value, high: min(max(value, low), high)}
    exec(translate(declarations), variables)
    step, rows = translate(body), []
    for demand in demands:
        variables["demand"] = demand
        exec(step, variables)
        rows.append([variables[name] for name in ("position", "velocity", "acceleration")])
    declared = set(re.findall(r"\w+", declarations.split("FUNCTION_BLOCK")[1]))
    assert set(variables) - declared == {"ABS", "LIMIT", "__builtins__"}
    return rows
