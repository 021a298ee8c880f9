"""Resident memory, and the tick's page faults."""

import re
import subprocess
from pathlib import Path

from bed import (SHM, background, machine, modbus_on, need_realtime, retune, running, shm_trips,
                 tick_file)
from harness import ADMITCTL, free_port


def resident_mib(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def tick_faults(daemon):
    fields = tick_file(daemon, "stat").rpartition(")")[2].split()
    return int(fields[7]) + int(fields[9])


def wear(recorder):
    """Resident MiB and the tick's page faults, through reloads, recordings and passing clients."""
    config = machine(modbus=modbus_on(free_port()), recorder=recorder, **SHM)
    for axis in config["axes"]:
        axis["source"] = "shm"
    with running(config) as daemon:
        at_start = tick_faults(daemon)
        for _ in range(3):
            with background(ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record", "--duration",
                            "400ms", stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL) as recording:
                retune(daemon, config)
                shm_trips(daemon, 300)
                assert recording.wait() == 0
        assert daemon.status()["generation"] > 1
        return resident_mib(daemon), tick_faults(daemon) - at_start


def memory(table, rounds):
    """Memory, 6 axes"""
    need_realtime()
    small, faults = wear({"maxMegabytes": 1})
    usual, more_faults = wear({})
    table.judge("resident, less a recorder buffer of 1 MiB", small - 1, 10, " MiB")
    table.note(f"resident with the default recorder: {usual:.1f} MiB")
    table.judge("page faults of the tick thread after start", faults + more_faults, 0, "")
