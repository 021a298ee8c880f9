"""Runs a function block in Structured Text by turning it into Python, line by line.

This is no compiler for the language: it knows only the constructs that our own blocks use, and
refuses any other statement. A REAL is computed as an LREAL.
"""

import re

# In this order. AND and OR work on bits where the right operand's name ends in _BIT.
OPERATORS = [
    (r"LREAL#", ""), (r"16#", "0x"), (r" = ", " == "), (r"<>", "!="), (r"\bMOD\b", "%"),
    (r"\bAND(?= \w+_BIT)", "&"), (r"\bOR(?= \w+_BIT)", "|"),
    (r"\b(AND|OR|NOT)\b", lambda match: match[0].lower()), (r"\n\s+(or|-) ", r" \1 "),
]
# Each with the change of depth before it.
STATEMENTS = [
    (r"IF (.*) THEN", r"if \1:", 0),
    (r"ELSIF (.*) THEN", r"elif \1:", -1),
    (r"ELSE", "else:", -1),
    (r"FOR (\w+) := (\w+) TO (\w+) DO", r"for \1 in range(\2, \3 + 1):", 0),
    (r"END_IF;|END_FOR;", "", -1),
    (r"(\w+) := (.*);", r"\1 = \2", 0),
    (r"END_FUNCTION_BLOCK|", "", 0),
]
LIBRARY = {"TRUE": True, "FALSE": False, "ABS": abs, "__builtins__": {"range": range},
           "LIMIT": lambda low, value, high: min(max(value, low), high)}


def translate(body):
    lines, depth = [], 0
    for line in map(str.strip, body.splitlines()):
        for pattern, python, change in STATEMENTS:
            if match := re.fullmatch(pattern, line):
                lines.append("    " * (depth + change) + match.expand(python))
                depth += change + python.endswith(":")
                break
        else:
            raise SyntaxError(line)
    assert depth == 0
    return compile("\n".join(lines), "function block", "exec")


class FunctionBlock(dict):
    """An instance, as its variables by name. Calling it runs one cycle."""

    def __init__(self, source):
        source = re.sub(r"\(\*.*?\*\)", "", source, flags=re.S)
        for pattern, python in OPERATORS:
            source = re.sub(pattern, python, source)
        declarations, body = source.rsplit("END_VAR", 1)
        self.body, self.types = translate(body), {}
        for names, kind, initial in re.findall(r"(\w+(?:, \w+)*) : (\w+)(?: := (.*))?;",
                                               declarations):
            for name in names.split(", "):
                assert name.upper() not in map(str.upper, self.types), "names ignore case"
                self[name], self.types[name] = eval(initial or "0", LIBRARY, self), kind

    def __call__(self, **inputs):
        self.update(inputs)
        exec(self.body, LIBRARY, self)
        assert self.keys() == self.types.keys(), "a variable is not declared"
        for name, kind in self.types.items():
            assert kind not in ("UINT", "WORD") or 0 <= self[name] <= 0xffff, name


def run(source, demands):
    """The exported actuator's answer to each demand."""
    block, rows = FunctionBlock(source), []
    for demand in demands:
        block(demand=demand)
        rows.append([block[name] for name in ("position", "velocity", "acceleration")])
    return rows
