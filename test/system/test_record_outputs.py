"""Where record writes: its files, and its datagrams."""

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
