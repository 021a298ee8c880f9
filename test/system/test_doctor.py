import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
import yaml

from harness import ADMITCTL, ADMITD, PATIENCE, admitctl, axis, configuration, run, wait_until
from test_realtime import WITHOUT_RIGHTS, needs_rights

# Doctor holds back wherever it sees an admitd, so it gets a list of processes of its own.
ALONE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"] + (
    [] if os.geteuid() == 0 else ["--map-root-user"])
alone = pytest.mark.skipif(run(*ALONE, "true", check=False).returncode != 0,
                           reason="this needs PID and mount namespaces")
# 64 x 10,000 substeps: no CPU does that in 25 us.
HEAVY = configuration(*({"name": f"a{i}", "actuator": {"substeps": 10000}} for i in range(64)),
                      period="50us")


@pytest.fixture
def doctor(tmp_path):
    """The command line for a configuration, with a runtime folder in which no daemon answers."""
    def command(config=None, duration="300ms", runtime_dir=tmp_path):
        words = [ADMITCTL, "--runtime-dir", runtime_dir, "doctor", "--duration", duration]
        if config:
            words.append(tmp_path / "doctor.yaml")
            words[-1].write_text(yaml.safe_dump(config))
        return [str(word) for word in words]
    return command


def findings(done):
    """Each subject's mark and text."""
    lines = re.findall(r"^(ok|advice|PROBLEM|unknown) +(.{12}) (.*(?:\n .*)*)", done.stdout,
                       re.MULTILINE)
    return {subject.strip(): (mark, " ".join(text.split())) for mark, subject, text in lines}


def probe_thread(pid):
    """Waits for the probe of the doctor that is this process or its child."""
    def find():
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [int(task.name) for process in (pid, *children)
                for task in Path(f"/proc/{process}/task").iterdir()
                if (task / "comm").read_text() == "probe\n"]
    return wait_until(find, "the probe")[0]


@alone
def test_a_period_of_a_second_is_realistic(doctor):
    done = run(*ALONE, *doctor(configuration(period="1s")))
    assert set(findings(done)) == {"kernel", "throttling", "governor", "isolation", "clock source",
                                   "deep sleep", "memory lock", "priority", "wake-up", "compute"}
    assert "A period of 1s is realistic" in done.stdout


@alone
def test_too_much_computing_is_not_realistic(doctor):
    done = run(*ALONE, *doctor(HEAVY), check=False)
    assert (done.returncode, findings(done)["compute"][0]) == (1, "PROBLEM")
    assert "50us is not realistic" in done.stdout and "Use a period of " in done.stdout


@alone
def test_folded_actuators_are_judged_as_if_saturated(doctor):
    """With no limits they would always fold, and take a few microseconds."""
    actuator = {"substeps": 10000, "foldSubsteps": True, "rateLimit": "Inf",
                "minDeflection": "-Inf", "maxDeflection": "Inf"}
    config = configuration(*({"name": f"a{i}", "actuator": actuator} for i in range(64)),
                           period="200us")
    done = run(*ALONE, *doctor(config), check=False)
    mark, text = findings(done)["compute"]
    assert (done.returncode, mark) == (1, "PROBLEM") and "every actuator saturated" in text
    assert float(re.search(r"p50 (\S+) us", text)[1]) > 100


@alone
def test_without_a_file_it_measures_only_wake_ups(doctor):
    done = run(*ALONE, *doctor(), check=False)
    assert findings(done)["compute"][0] == "unknown" and "p99.9" in findings(done)["wake-up"][1]
    assert "A period of 1ms is" in done.stdout


@alone
@pytest.mark.parametrize("required, mark, status", [(True, "PROBLEM", 1), (False, "advice", 0)])
def test_without_rights_it_names_the_limits_and_what_it_did_not_measure(doctor, required, mark,
                                                                        status):
    config = configuration(period="1s", realtime={"required": required})
    done = run(*ALONE, *WITHOUT_RIGHTS, *doctor(config), check=False)
    found = findings(done)
    assert done.returncode == status and ("would refuse to start" in done.stdout) == required
    assert found["priority"][0] == mark and "LimitRTPRIO=80" in found["priority"][1]
    assert "real time was not measured" in found["wake-up"][1]


@alone
def test_a_cpu_that_is_not_there_is_a_problem(doctor):
    config = configuration(period="1s", realtime={"cpu": 1023, "required": False})
    done = run(*ALONE, *doctor(config), check=False)
    assert (done.returncode, findings(done)["CPU"][0]) == (1, "PROBLEM")
    assert "isolcpus" not in done.stdout


@alone
def test_root_in_a_rootless_container_is_held_to_its_limits(doctor):
    rootless = ["prlimit", "--rtprio=0", "--memlock=8388608", "unshare", "--user",
                "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if run(*rootless, "true", check=False).returncode:
        pytest.skip("this needs a user namespace")
    done = run(*rootless, *doctor(configuration(period="1s", realtime={})), check=False)
    for subject, limit in ("priority", "(ulimit -r) is 0"), ("memory lock", "is 8192 KiB"):
        mark, text = findings(done)[subject]
        assert mark == "PROBLEM" and limit in text and "rootless container" in text
    assert done.returncode == 1 and "would refuse to start" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize("late, compute, realtime, problems, words", [
    (200, 200, True, [], "is realistic: the latest wake-up and the computing took 40%"),
    (300, 202, True, ["together"], "took 51% of it, and 50% may"),
    (300, 202, True, ["together"], "or set realtime/spin to 300us"),
    (600, 10, False, ["wake-up"], "or get real-time priority"),
    (100, 600, True, ["compute"], "2ms or more, or compute less"),
    (700, 600, True, ["wake-up", "compute"], "5ms or more, or both"),
])
def test_the_marks_the_verdict_and_the_remedy_agree(doctor, tmp_path, late, compute, realtime,
                                                    problems, words):
    """A stand-in for the daemon gives the times, in microseconds."""
    status = {"period": 1e-3, "realtime": realtime, "lateness": {"max": late / 1e6},
              "computeTime": {"p99": compute / 1e6}}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(PATIENCE)
        listener.bind(str(tmp_path / "control.sock"))
        listener.listen()
        with subprocess.Popen(doctor(), stdout=subprocess.PIPE, text=True) as process:
            with listener.accept()[0] as caller:
                while caller.recv(4096):
                    pass
                caller.sendall(f"0{json.dumps(status)}\0\0".encode())
            said = process.stdout.read()
    assert re.findall(r"^PROBLEM +(\S+)", said, re.MULTILINE) == problems
    assert words in said and process.returncode == bool(problems)


@alone
@pytest.mark.parametrize("governor, isolated, source, mark", [
    ("performance", "0", "tsc", "ok"), ("performance", "7,0-3", "arch_sys_counter", "ok"),
    ("powersave", "1-3,10", "hpet", "advice"), ("schedutil", "", "acpi_pm", "advice")])
def test_it_reads_the_hosts_settings(doctor, tmp_path, governor, isolated, source, mark):
    for path, text in {"cpu/cpu0/cpufreq/scaling_governor": governor, "cpu/isolated": isolated,
                       "clocksource/clocksource0/current_clocksource": source}.items():
        (tmp_path / "system" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "system" / path).write_text(text + "\n")
    config = configuration(period="1s", realtime={"cpu": 0, "required": False})
    found = findings(run(*ALONE, "sh", "-c", 'mount --bind "$0" /sys/devices/system && exec "$@"',
                         tmp_path / "system", *doctor(config), check=False))
    assert {found[subject][0] for subject in ("governor", "isolation", "clock source")} == {mark}


@alone
@needs_rights
def test_it_measures_at_the_files_priority_and_cpu(doctor):
    cpu = max(os.sched_getaffinity(0))
    config = configuration(realtime={"priority": 61, "cpu": cpu})
    with subprocess.Popen([*ALONE, *doctor(config, f"{PATIENCE}s")],
                          stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout if "SCHED_FIFO 61 is granted" in line)
            probe = probe_thread(process.pid)
            assert os.sched_getscheduler(probe) == os.SCHED_FIFO
            assert os.sched_getparam(probe).sched_priority == 61
            assert os.sched_getaffinity(probe) == {cpu}
        finally:
            process.kill()


@pytest.mark.parametrize("answers", [True, False])
def test_beside_a_daemon_it_takes_no_priority_and_keeps_off_the_cpu(doctor, start_daemon, tmp_path,
                                                                    answers):
    cpus = os.sched_getaffinity(0)
    config = configuration(axis(), realtime={"cpu": max(cpus), "required": False})
    daemon = start_daemon(config)
    command = doctor(config, f"{PATIENCE}s", daemon.runtime_dir if answers else tmp_path)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            probe = probe_thread(process.pid)
            for _ in range(20):
                assert os.sched_getscheduler(probe) == os.SCHED_OTHER
                assert len(cpus) == 1 or max(cpus) not in os.sched_getaffinity(probe)
                time.sleep(0.01)
        finally:
            process.kill()
        assert ("the running daemon's own" if answers else "out of reach") in process.stdout.read()


def test_with_no_file_it_judges_the_running_daemon(doctor, start_daemon, tmp_path):
    daemon = start_daemon(configuration(period="700ms"))
    done = run(*doctor(runtime_dir=daemon.runtime_dir))
    assert "700ms is realistic" in done.stdout and "whole tick" in findings(done)["compute"][1]
    unreachable = run(*doctor(), check=False)
    assert unreachable.returncode == 1 and "cannot be judged" in unreachable.stdout


@alone
def test_it_gives_way_to_a_daemon_that_starts(doctor, tmp_path):
    script = ('"$@" >out & until grep -q priority out; do sleep 0.05; done; doctor=$!; '
              '"$0" -c doctor.yaml --runtime-dir run --state-dir state & wait $doctor')
    done = run(*ALONE, "sh", "-c", script, ADMITD, *doctor(configuration(), "1000s"),
               cwd=tmp_path, check=False)
    assert done.returncode == 1 and "stopped measuring" in done.stderr


def test_bad_input_is_refused(tmp_path):
    assert admitctl("doctor", "--duration", "0", check=False).returncode == 2
    missing = admitctl("doctor", tmp_path / "none.yaml", check=False)
    assert (missing.returncode, missing.stdout) == (1, "") and "none.yaml" in missing.stderr
