"""record, the flight recorder and replay, on a running daemon."""

import contextlib
import csv
import hashlib
import io
import json
import os
import re
import signal
import socket
import subprocess

import pytest
import yaml

from harness import (ADMITCTL, FAULTED, FORCE, IDLE, PATIENCE, POSITION, ROOT, RUNNING, STOPPING,
                     VELOCITY, admitctl, admittance, axis, configuration, exchange_until,
                     start_pushing, wait_until, with_shm)

GOLDEN = ROOT / "test/vectors/format-1.rec"
CORRECTION = "x/admittance/accelerationTorqueCorrection"
GUARDED = {"maxLateness": 0, "maxForce": 50}


def rows_of(text):
    return [{name: float(cell) for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text))]


def replayed(path, *options):
    return rows_of(admitctl("replay", path, *options).stdout)


def self_pushed(name="x", **changes):
    return axis(name, startPosition=0, world={"hand": 4, "noise": 0.1, "delay": "3ms"}, **changes)


def guarded(**recorder):
    return with_shm(axis(supervision=GUARDED), recorder=recorder)


def records(daemon):
    return sorted(path.name for path in daemon.state_dir.glob("flight-*"))


@contextlib.contextmanager
def recording(daemon, *options):
    process = subprocess.Popen(
        [str(word) for word in (ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record", *options)],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    with process:
        try:
            yield process
        finally:
            process.kill()


def last_tick_in(path):
    lines = path.read_text().split("\n")[1:-1] if path.exists() else []
    return int(lines[-1].split(",")[-1]) if lines else 0


def interrupt(process):
    process.send_signal(signal.SIGINT)
    message = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 0, message
    return message


def overload(daemon, client):
    """Fault 4, then back to running."""
    client[FORCE] = -60
    exchange_until(client, lambda: client["x/state"] == FAULTED)
    client[FORCE] = -5
    client.exchange(PATIENCE)
    daemon.ctl("clear", "x")
    exchange_until(client, lambda: client["x/state"] == RUNNING)


def test_replay_equals_what_a_client_saw(start_daemon, tmp_path):
    def tuning(damping):
        return with_shm(axis(
            supervision=GUARDED, admittance=admittance(dampingLookup=damping, anc={"enable": True}),
            world={"hand": {"x": [0, 0.02, 0.04], "y": [0, 3, 0]}, "repeat": "40ms",
                   "noise": 0.01, "delay": "3ms"},
            connect={"actuator/demand": POSITION},
            actuator={"naturalFrequency": 150, "dampingRatio": 0.7}), recorder={"duration": "1s"})

    daemon = start_daemon(tuning(40))
    full, live = tmp_path / "full.rec", tmp_path / "live.csv"
    paths = [POSITION, VELOCITY, CORRECTION, "x/actuator/position", "x/state", "x/fault"]
    seen = {}

    def watch(condition):
        def note():
            seen[client.tick] = [client[path] for path in paths]
            return condition()
        exchange_until(client, note)

    with daemon.client() as client:
        client.claim("x")
        client["x/admittance/referencePVA/position"], client[FORCE], client["x/run"] = 0.1, -5, 1
        exchange_until(client, lambda: client[CORRECTION] != 0, "the canceller to learn")
        with recording(daemon, "--full", full, "-o", live, "--tick") as process:
            wait_until(lambda: last_tick_in(live))
            daemon.write(tuning(70))
            for command in (["reload"], ["set", "x/admittance/massLookup/y", "3"], ["tare", "x"]):
                daemon.ctl(*command)
                until = client.tick + 400
                watch(lambda: client.tick > until)
            client[FORCE] = -80
            watch(lambda: client["x/state"] == FAULTED)
            client[FORCE] = -2
            watch(lambda: True)
            daemon.ctl("reset", "x")
            daemon.ctl("clear", "x")
            watch(lambda: client["x/state"] == RUNNING)
            client["x/run"] = 0
            watch(lambda: client["x/state"] == IDLE)
            wait_until(lambda: last_tick_in(live) >= client.tick)
            assert ", 0 dropped" in interrupt(process)

    done = admitctl("replay", full, "--tick")
    assert "bit for bit" in done.stderr and "fault 4" in done.stderr
    assert "cut short" not in done.stderr
    assert done.stdout == live.read_text()
    assert done.stdout == admitctl("replay", full, "--tick", "--recorded").stdout
    by_tick = {row["x/tick"]: [row[path] for path in paths] for row in rows_of(done.stdout)}
    assert {tick: by_tick[tick] for tick in seen} == seen
    assert any(values[2] for values in seen.values())


@pytest.mark.parametrize("recorder", [{}, {"duration": 0}])
def test_record_gives_every_tick_of_its_duration(start_daemon, recorder):
    daemon = start_daemon(configuration(self_pushed(), recorder=recorder))
    for damping in ("50", "60"):
        daemon.ctl("set", "x/admittance/dampingLookup/y", damping)
        done = daemon.ctl("record", "--duration", "250ms", "--signals", f"{POSITION},x/state")
        rows = rows_of(done.stdout)
        assert list(rows[0]) == ["time", POSITION, "x/state"]
        assert [row["time"] for row in rows] == [k * 0.001 for k in range(250)]
        assert rows[-1][POSITION] > rows[0][POSITION]
        assert "250 ticks (0.25 s), 0 dropped" in done.stderr


def test_record_refuses_clearly_and_spoils_no_file(start_daemon, tmp_path):
    daemon = start_daemon(configuration(self_pushed()))
    kept = tmp_path / "kept.csv"
    kept.write_text("precious")
    for options, status, words in [
            (["-o", kept, "-s", "x/stat"], 1, "x/state"),
            (["-o", tmp_path / "absent/a.csv"], 1, "cannot write"),
            (["--full", "/dev/full"], 1, "No space left"),
            (["-o", kept, "--full", kept], 2, "a file each"),
            (["--duration", "0"], 2, "above 0"),
            (["--udp", "127.0.0.1:99999"], 2, "--udp")]:
        done = daemon.ctl("record", *options, check=False)
        assert done.returncode == status and words in done.stderr, done.stderr
    daemon.stop()
    assert "no admitd answers" in daemon.ctl("record", "-o", kept, check=False).stderr
    assert kept.read_text() == "precious"


@pytest.mark.parametrize("ending, status", [("stop", 0), ("kill", 1)])
def test_a_recording_outlives_its_daemon(start_daemon, tmp_path, ending, status):
    daemon = start_daemon(configuration(self_pushed()))
    full, live = tmp_path / "full.rec", tmp_path / "live.csv"
    with recording(daemon, "--full", full, "-o", live, "--tick") as process:
        wait_until(lambda: last_tick_in(live))
        getattr(daemon, ending)()
        assert process.wait(PATIENCE) == status
    assert admitctl("replay", full, "--tick").stdout == live.read_text()


def test_udp_carries_the_same_values_as_json(start_daemon):
    daemon = start_daemon(configuration(self_pushed()))
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE)
        options = ["record", "-d", "50ms", "-s", f"{POSITION},{VELOCITY}",
                   "--udp", f"127.0.0.1:{receiver.getsockname()[1]}"]
        rows = rows_of(daemon.ctl(*options, "-o", "-").stdout)
        assert len(rows) == 50
        for row in rows:
            sent = json.loads(receiver.recv(65536))
            del sent["timestamp"], row["time"]
            assert sent == row
        assert daemon.ctl(*options).stdout == ""


def test_a_stuck_reader_loses_samples_and_delays_nobody(start_daemon, tmp_path):
    daemon = start_daemon(configuration(self_pushed(), period="250us"))
    full, live = tmp_path / "full.rec", tmp_path / "live.csv"
    with recording(daemon, "--full", full, "-o", live, "-s", POSITION, "--tick") as stuck:
        wait_until(lambda: last_tick_in(live))
        stuck.send_signal(signal.SIGSTOP)
        other = rows_of(daemon.ctl("record", "-d", "5s", "-s", "x/state", "--tick").stdout)
        stuck.send_signal(signal.SIGCONT)
        wait_until(lambda: last_tick_in(live) > other[-1]["x/tick"])
        dropped = int(re.search(r"(\d+) dropped", interrupt(stuck))[1])

    assert len(other) == 20000
    ticks = [row["x/tick"] for row in rows_of(live.read_text())]
    assert dropped == ticks[-1] - ticks[0] + 1 - len(ticks) > 0
    done = admitctl("replay", full, "-s", POSITION, "--tick")
    assert done.stdout == live.read_text() and "were not recorded" in done.stderr


def test_a_ninth_reader_is_told_why_not(start_daemon):
    daemon = start_daemon(configuration(self_pushed()))
    with contextlib.ExitStack() as readers:
        for _ in range(8):
            reader = readers.enter_context(socket.socket(socket.AF_UNIX))
            reader.connect(str(daemon.runtime_dir / "record.sock"))
            assert reader.recv(8) == b"ADMITREC"
        assert "at most 8" in daemon.ctl("record", "-d", "1ms", check=False).stderr
    wait_until(lambda: daemon.ctl("record", "-d", "1ms", check=False).returncode == 0)


def test_a_fault_leaves_one_record_with_its_lead_up_and_its_stop(start_daemon):
    follower = axis("y", source="none", startPosition=0,
                    connect={"admittance/measuredTorque": "x/admittance/outputTorque"})
    daemon = start_daemon(with_shm(axis(supervision=GUARDED), follower,
                                   recorder={"duration": "500ms"}))
    with daemon.client() as client:
        start_pushing(client)
        daemon.ctl("set", "x/admittance/dampingLookup/y", "55")
        until = client.tick + 1500
        exchange_until(client, lambda: client.tick > until)
        client[FORCE] = -60
        exchange_until(client, lambda: client["x/state"] == FAULTED)
        path = daemon.state_dir / "flight-000001-x-fault4.rec"
        daemon.wait_for_log(f"flight record written to {path}")
        rows = replayed(path)
        assert rows[-1][POSITION] == client[POSITION]

    states = [row["x/state"] for row in rows]
    assert 500 <= states.index(STOPPING) < 1500
    assert states[-250:] == [FAULTED] * 250 and rows[-1]["y/fault"] == 7
    stored = admitctl("replay", path, "--show-config").stdout
    assert stored == daemon.ctl("dump").stdout
    daemon.stop()
    assert records(daemon) == [path.name]


def test_only_real_faults_push_records_out(start_daemon):
    daemon = start_daemon(guarded(keep=2))

    def stop_while_moving():
        with daemon.client() as client:
            start_pushing(client)
            daemon.stop()
        daemon.start()

    def fault(number):
        with daemon.client() as client:
            start_pushing(client)
            client[FORCE] = -60
            exchange_until(client, lambda: client["x/state"] == FAULTED)
            daemon.wait_for_log(f"flight-{number:06}-x-fault4.rec")
        daemon.stop()
        daemon.start()

    fault(1)
    stop_while_moving()
    assert records(daemon) == ["flight-000001-x-fault4.rec", "flight-000002-x-fault8.rec"]
    assert replayed(daemon.state_dir / records(daemon)[1])[-1][VELOCITY] == 0
    fault(3)
    assert records(daemon) == ["flight-000001-x-fault4.rec", "flight-000003-x-fault4.rec"]
    fault(4)
    stop_while_moving()
    assert records(daemon) == ["flight-000003-x-fault4.rec", "flight-000004-x-fault4.rec"]


def test_restarts_at_rest_leave_no_record(start_daemon):
    daemon = start_daemon(configuration(axis(startPosition=0)))
    daemon.wait_for("x/state", RUNNING)
    daemon.kill()
    daemon.start().wait_for("x/fault", 3)
    daemon.ctl("clear", "x")
    daemon.wait_for("x/state", RUNNING)
    daemon.stop()
    assert records(daemon) == []


def test_a_record_keeps_to_its_size_and_still_holds_the_fault(start_daemon):
    others = [self_pushed(f"a{i}", source="none") for i in range(15)]
    daemon = start_daemon(with_shm(axis(supervision=GUARDED), *others,
                                   recorder={"duration": 600, "maxMegabytes": 1}))
    with daemon.client() as client:
        start_pushing(client)
        exchange_until(client, lambda: client.tick > 2000)
        client[FORCE] = -60
        client.write()
        daemon.wait_for_log("flight record written")
    path = daemon.state_dir / records(daemon)[0]
    assert 1 << 19 < path.stat().st_size <= 1 << 20
    faults = [row["x/fault"] for row in replayed(path, "-s", "x/fault")]
    assert (faults[0], faults[-1]) == (0, 4)


@pytest.mark.parametrize("trouble, words", [("full", "No space left"), ("gone", "No such file")])
def test_a_bad_disk_costs_a_log_line(start_daemon, trouble, words):
    daemon = start_daemon(guarded(keep=1))
    old = daemon.state_dir / "flight-000001-x-fault1.rec"
    if trouble == "full":
        old.write_text("")
        (daemon.state_dir / "flight-000002-x-fault4.rec.new").symlink_to("/dev/full")
    else:
        daemon.state_dir.rmdir()
    with daemon.client() as client:
        start_pushing(client)
        overload(daemon, client)
        daemon.wait_for_log("the flight record is lost")
        assert words in daemon.log
        assert records(daemon) == ([old.name] if trouble == "full" else [])
        daemon.state_dir.mkdir(exist_ok=True)
        overload(daemon, client)
        daemon.wait_for_log("flight record written")


def test_a_hung_disk_stops_neither_recording_nor_the_exit(start_daemon):
    daemon = start_daemon(guarded())
    # Opening a pipe that nobody reads blocks for ever.
    os.mkfifo(daemon.state_dir / "flight-000001-x-fault4.rec.new")
    with daemon.client() as client:
        start_pushing(client)
        overload(daemon, client)
        assert len(rows_of(daemon.ctl("record", "-d", "1s").stdout)) == 1000
        overload(daemon, client)
    daemon.stop()
    assert "has not taken the last one" in daemon.log and "stopping without it" in daemon.log


def golden_tuning(tmp_path, edit):
    config = yaml.safe_load(admitctl("replay", GOLDEN, "--show-config").stdout)
    edit(config)
    path = tmp_path / "other.yaml"
    path.write_text(yaml.safe_dump(config))
    return path


def test_the_first_release_s_recording_still_opens_and_replays():
    paths = f"{FORCE},{POSITION},{VELOCITY},{CORRECTION},x/actuator/position,x/state"
    recorded = admitctl("replay", GOLDEN, "--recorded", "-s", paths).stdout
    assert hashlib.sha256(recorded.encode()).hexdigest()[:16] == "28f23e0350909eb3"
    # A later engine may round differently, and must then say so.
    done = admitctl("replay", GOLDEN, "-s", paths, check=False)
    assert ("bit for bit" if done.returncode == 0 else "differs from the recording") in done.stderr
    assert rows_of(done.stdout) == [pytest.approx(row, abs=1e-6) for row in rows_of(recorded)]


def test_another_tuning_is_in_force_from_the_first_tick(tmp_path):
    def edit(config):
        config["axes"][0]["admittance"]["dampingLookup"] = 400
        config["realtime"]["priority"] = 10

    damping = "x/admittance/dampingCoefficient"
    own = replayed(GOLDEN, "--recorded")
    other = replayed(GOLDEN, "--config", golden_tuning(tmp_path, edit))
    assert own[0][damping] != own[-1][damping]
    assert {row[damping] for row in other} == {800}
    assert len(other) == len(own)
    assert other[0][POSITION] == pytest.approx(own[0][POSITION], abs=1e-4)
    assert abs(other[-1][POSITION] - other[0][POSITION]) < abs(own[-1][POSITION] - own[0][POSITION])


@pytest.mark.parametrize("edit, words", [
    (lambda config: config["axes"].append(axis("lift")), "axes (x -> x, lift)"),
    (lambda config: config.update(period="1ms"), "period"),
    (lambda config: config["axes"][0].pop("world"), "x/world"),
    (lambda config: config["axes"][0]["actuator"].update(minDeflection=5, maxDeflection=6),
     "does not fit the recorded position")])
def test_another_layout_is_refused_by_name(tmp_path, edit, words):
    done = admitctl("replay", GOLDEN, "--config", golden_tuning(tmp_path, edit), check=False)
    assert (done.returncode, done.stdout) == (1, "") and words in done.stderr, done.stderr


@pytest.mark.parametrize("spoil, status, words", [
    (lambda data: data[:-500], 0, "cut short; this is its last whole tick"),
    (lambda data: data[:3000], 1, "cut short before its first tick"),
    (lambda data: data[:-500] + b"?" * 8 + data[-492:], 1, "damaged at byte"),
    (lambda data: data[:8] + b"\3" + data[9:], 1, "version 3"),
    (lambda data: b"time,x/state\n0,1\n", 1, "not a flight record"),
    (lambda data: b"", 1, "not a flight record"),
    # Sound chunks, but an input now goes to another place.
    (lambda data: with_layout(data, b"input run\n", b"input ran\n", b"input tare\n",
                              b"input run\n\n"), 1, "differs from the recording")])
def test_a_spoilt_file_says_what_is_wrong(tmp_path, spoil, status, words):
    path = tmp_path / "spoilt.rec"
    path.write_bytes(spoil(GOLDEN.read_bytes()))
    done = admitctl("replay", path, check=False)
    assert done.returncode == status and words in done.stderr, done.stderr


def with_layout(data, *pairs):
    """Edits the first chunk and seals it again, by the description in docs/recording.md."""
    head = int.from_bytes(data[16:24], "little")
    end = 24 + 8 * (head >> 8 & 0xffffff)
    text, check = data[24:end], head
    for old, new in zip(pairs[::2], pairs[1::2]):
        text = text.replace(old, new)
    for at in range(0, len(text), 8):
        check = (check ^ int.from_bytes(text[at:at + 8], "little")) * 0x9e3779b97f4a7c15 % 2**64
        check ^= check >> 32
    return data[:24] + text + check.to_bytes(8, "little") + data[end + 8:]
