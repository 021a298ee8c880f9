"""Writes each target's first inputs, and a dictionary of the keys and paths: seeds.py FOLDER"""

import re
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def frames(first_byte, *requests):
    return bytes([first_byte]) + b"".join(
        struct.pack(">HHHB", number, 0, len(request) + 1, 1) + request
        for number, request in enumerate(requests))


def request(*words):
    return "\0".join(["1", *words, "", ""]).encode()


REQUESTS = [
    struct.pack(">BHHHHBHHf", 23, 1050, 34, 1000, 4, 8, 1, 1, 5.0),
    struct.pack(">BHHB7H", 16, 100, 7, 14, 1, 2, 500, 0x3fc0, 0, 0, 0),
    struct.pack(">BHH", 3, 0, 125), struct.pack(">BHH", 4, 100, 30),
    struct.pack(">BHH", 6, 1002, 0x40a0), struct.pack(">BHHH", 22, 1000, 0xffdf, 0x20),
    struct.pack(">BHH", 1, 0, 32), struct.pack(">BHH", 2, 3, 9), struct.pack(">BHH", 5, 0, 0xff00),
    struct.pack(">BHHBB", 15, 0, 7, 1, 0x41), struct.pack(">BHH", 8, 0, 0x1234),
]
FORCE = "x/admittance/measuredTorque"
SEEDS = {
    "yaml": [path.read_bytes() for path in sorted((ROOT / "config").glob("*.yaml"))],
    "modbus": [frames(first, one) for first in (0, 255) for one in REQUESTS]
    + [frames(255, *REQUESTS)],
    "control": [request(command) for command in ("list", "diff", "diff-yaml", "dump", "reload")]
    + [request(command, "x") for command in ("status", "get", "unset", "reset", "clear", "tare")]
    + [request("set", "x/admittance/massLookup", "{x: [0, 1], y: [2, 3], gain: 2}"),
       request("set", "x/stopTime", "1 ms", "y/actuator/fin_max", "20*pi/180"),
       request("set", "x/admittance", "{anc: {enable: on}, torqueLimiter: {min: -.inf}}")],
    "csv": [f"{FORCE}\n5\n-1e3\nnan\n".encode(),
            f'Log\r\n\r\nt (ms);{FORCE};x/reset;note\r\n0;1,5;no;"a;b"\r\n0,1;2;on;\r\n'.encode(),
            "# log\nTimeStamp  y/actuator/demand\n1e9 0.5\n1e9\t.25\n".encode("utf-16"),
            f"sep=,\nt,{FORCE} [N],\n0,\"1\",\n0.001,2,\n".encode("utf-8-sig")],
}
# Seeds that are whole files lie in samples/TARGET.
for samples in sorted(ROOT.glob("test/fuzz/samples/*")):
    SEEDS.setdefault(samples.name, []).extend(map(Path.read_bytes, sorted(samples.iterdir())))

folder = Path(sys.argv[1])
for target, seeds in SEEDS.items():
    (folder / target).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / target / f"seed-{number}").write_bytes(seed)
words = set(re.findall(r"`([\w/]+)`", (ROOT / "docs/reference.md").read_text(), re.ASCII))
words |= {".inf", "-.inf", "1e9", "1e-300", "null", "<<: ", "&a ", "*a"}
(folder / "dictionary").write_text("".join(f'"{word}"\n' for word in sorted(words)))
