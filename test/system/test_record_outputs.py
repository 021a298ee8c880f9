"""Where record writes: its files, and its datagrams."""

import ctypes
import json
import socket
import time

import pytest

from harness import PATIENCE, admitctl
from test_recording import configuration, self_pushed


@pytest.mark.parametrize("csv, full", [
    ("kept", "./kept"), ("kept", "soft"), ("hard", "kept"), ("new", "./new"), ("dangling", "new"),
    ("new", "dangling"), ("-", "/dev/stdout")])
def test_two_names_for_one_file_are_refused(tmp_path, csv, full):
    (tmp_path / "kept").write_text("precious")
    (tmp_path / "soft").symlink_to("kept")
    (tmp_path / "hard").hardlink_to(tmp_path / "kept")
    (tmp_path / "dangling").symlink_to("new")
    before = set(tmp_path.iterdir())
    done = admitctl("--runtime-dir", tmp_path, "record", "-o", csv, "--full", full, cwd=tmp_path,
                    check=False)
    assert done.returncode == 2 and "a file each" in done.stderr
    assert set(tmp_path.iterdir()) == before and (tmp_path / "kept").read_text() == "precious"


def test_a_file_that_has_appeared_stays_for_whoever_follows_it(start_daemon, tmp_path):
    daemon = start_daemon(configuration(self_pushed()))
    folder = tmp_path / "traces"
    folder.mkdir()
    libc, created_or_deleted = ctypes.CDLL(None), 0x100 | 0x200
    with open(libc.inotify_init(), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(folder), created_or_deleted) >= 0
        daemon.ctl("record", "-d", "10ms", "-o", folder / "a.csv", "--full", folder / "a.rec")
        assert events.read(4096).count(b"a.csv") == 1


def test_a_recording_that_cannot_begin_leaves_no_file(tmp_path):
    done = admitctl("--runtime-dir", tmp_path, "record", "-o", "a.csv", "--full", "a.rec",
                    cwd=tmp_path, check=False)
    assert done.returncode == 1 and not list(tmp_path.iterdir())


def test_udp_time_stamps_go_on_from_one_recording_to_the_next(start_daemon):
    daemon = start_daemon(configuration(self_pushed()))
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE)
        for _ in range(2):
            before = time.time()
            daemon.ctl("record", "-d", "5ms", "-s", "x/state",
                       "--udp", f"127.0.0.1:{receiver.getsockname()[1]}")
            stamps = [json.loads(receiver.recv(65536))["timestamp"] for _ in range(5)]
            assert before <= stamps[0] <= time.time()
            assert [stamp - stamps[0] for stamp in stamps] == pytest.approx(
                [0, 0.001, 0.002, 0.003, 0.004], abs=1e-6)
