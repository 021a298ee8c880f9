"""`admitctl ui` as an HTTP server, in front of the real daemon. test_ui_page.py has the browser."""

import math
import os
import re
import signal
import socket
from pathlib import Path

import pytest

from arm_example import START, example
from harness import (FAULTED, FORCE, PATIENCE, POSITION, ROOT, VELOCITY, admitctl, axis,
                     configuration, free_port, start_pushing, wait_until, with_shm)
from ui_client import Server

DAMPING = "x/admittance/dampingLookup"
ANY_PORT = ("--listen", "127.0.0.1:0")
CHANGES = [("set", {"changes": {DAMPING: "50"}}), ("tare", {"unit": "x"}),
           ("reset", {"unit": "x"}), ("clear", {"unit": "x"})]


def pushed(**changes):
    """It runs by itself, under a steady 5 N."""
    return configuration(axis(startPosition=0, world={"hand": 5}, **changes))


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(pushed())


@pytest.fixture
def server(daemon):
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        yield server


@pytest.fixture
def alone(tmp_path):
    """A server with no daemon."""
    with Server(tmp_path, *ANY_PORT) as server:
        yield server


def test_by_default_it_listens_on_loopback_with_a_new_long_token(tmp_path):
    with Server(tmp_path) as one, Server(tmp_path) as other:
        for server in one, other:
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", server.url)
            assert f"0100007F:{server.address.port:04X} 00000000:0000 0A" in Path(
                "/proc/net/tcp").read_text()
            assert server.token.encode() not in server.request("GET", "/").body
        assert one.token != other.token and one.address.port != other.address.port


def test_an_address_that_is_wrong_or_taken_is_refused(alone):
    taken = admitctl("ui", "--listen", alone.address.netloc, check=False)
    assert taken.returncode == 1 and f"cannot listen on {alone.address.netloc}" in taken.stderr
    wrong = admitctl("ui", "--listen", "controller:80", check=False)
    assert wrong.returncode == 2 and "'controller' is not an IP address" in wrong.stderr
    assert admitctl("ui", "--listen", "localhost:84:0", check=False).returncode == 2


def test_every_file_of_the_page_is_in_the_program_and_no_other(alone):
    for file in (ROOT / "daemon/admitctl/ui/page").iterdir():
        if file.suffix != ".ts":
            response = alone.request("GET", "/" + file.name.replace("index.html", ""))
            assert response.body == file.read_bytes(), file
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert b"Dygraph" in alone.request("GET", "/dygraphs.js").body
    for path in "/../Makefile", "/%2e%2e/Makefile", "/types.d.ts":
        assert alone.request("GET", path).status == 404


def test_nothing_is_read_or_changed_without_the_token(daemon, server):
    before = daemon.status()["hash"]
    nearly = server.token[:-1] + ("1" if server.token[-1] == "0" else "0")
    for header in None, "Bearer ", f"Bearer {nearly}", f"Bearer {server.token}0", server.token:
        for route, arguments in [*CHANGES, ("status", {}), ("flights", {})]:
            response = server.post(route, {"Authorization": header}, **arguments)
            assert response.status == 403 and b"token" in response.body
    assert server.request("GET", "/api/tare").status == 405
    assert daemon.status()["hash"] == before and daemon.get("x/tareOffset") == 0


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(daemon, server):
    port = server.address.port
    for headers in [{"Host": f"other.example:{port}"}, {"Host": "localhost.other.example"},
                    {"Host": f"192.0.2.1:{port}"}, {"Host": None}, {"Origin": "null"},
                    {"Origin": "http://other.example"}, {"Origin": f"http://127.0.0.1:{port + 1}"},
                    {"Origin": f"http://127.0.0.1:{port}.other.example"},
                    {"Host": "other.example", "Origin": "http://other.example"}]:
        assert server.post("set", headers, changes={DAMPING: "50"}).status == 403, headers
        assert server.request("GET", "/", headers=headers).status == 403, headers
    assert daemon.get(DAMPING + "/y") == 40
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert server.post("set", tunnel, changes={DAMPING: "50"}).status == 200
    assert daemon.get(DAMPING + "/y") == 50


def test_read_only_shows_all_and_changes_nothing(daemon):
    with Server(daemon.runtime_dir, *ANY_PORT, "--read-only") as server:
        assert server.ask("rights") == {"readOnly": True}
        for route, arguments in CHANGES:
            response = server.post(route, **arguments)
            assert response.status == 403 and b"--read-only" in response.body
        assert "changed" in server.ask("preview", unit="x", changes={DAMPING: "50"})
    assert daemon.get(DAMPING + "/y") == 40 and daemon.get("x/tareOffset") == 0


def test_it_cannot_write_run_a_force_a_demand_or_any_other_input(start_daemon):
    daemon = start_daemon(with_shm(axis(startPosition=0, actuator={})))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        inputs = [f"x/{signal['path']}" for signal in server.ask("schema")["kinds"]["axis"]
                  if signal["isInput"]]
        assert {"x/run", FORCE, "x/actuator/demand"} < set(inputs)
        before = daemon.ctl("get", "x/run", FORCE, "x/actuator/demand").stdout
        for changes in [*({path: "1"} for path in inputs), {"x/connect/run": "x/valid"},
                        {"x/source": "none"}, {"x/world": "{hand: 5}"}]:
            assert server.post("set", changes=changes).status == 422, changes
        assert server.post("reload").status == 404
    assert daemon.ctl("get", "x/run", FORCE, "x/actuator/demand").stdout == before
    assert daemon.status()["axes"][0]["state"] == "waiting"


def test_requests_have_limits(server):
    too_long = server.request("POST", "/api/set", headers={"Content-Length": 65537})
    assert too_long.status == 413 and b"64 KiB" in too_long.body
    assert server.request("POST", "/api/status", b"{}".ljust(65536)).status == 200
    chunked = {"Transfer-Encoding": "chunked"}
    assert server.request("POST", "/api/set", headers=chunked).status == 411
    try:
        assert server.request("GET", "/", headers={"Padding": "a" * 33000}).status == 431
    except ConnectionError:
        pass  # It may hang up before the last of them has been sent.
    assert server.post("set", changes={str(i): "1" for i in range(501)}).status == 400
    wait_until(lambda: server.samples("samples", [POSITION] * 32))
    assert server.post("samples", signals=[POSITION] * 33).status == 400
    for body in b"", b"[]", b"{", b"[" * 50000, b'{"unit": 1}', b'{"unit": "\xff"}':
        assert server.request("POST", "/api/tare", body).status == 400, body[:20]


def test_the_schema_has_every_parameter_and_signal_that_list_has(daemon, server):
    daemon.ctl("set", DAMPING, "50")
    schema = server.ask("schema")
    parameters = {entry["path"]: entry for unit in ("", "x")
                  for entry in server.ask("parameters", unit=unit)}
    signals = {"x/" + schema["kinds"]["axis"][slot]["path"] for slot in schema["units"][0]["slots"]}
    listed = {line.split()[0] for line in daemon.ctl("list").stdout.splitlines()}
    assert listed - signals == {path for path, entry in parameters.items() if "value" in entry
                                and not (entry["needsRestart"] and entry["value"] == "null")}
    assert signals < listed
    assert parameters[DAMPING]["type"] == "table" and parameters[DAMPING]["unit"] == "N s/m"
    assert (parameters[DAMPING + "/y"]["value"], parameters[DAMPING + "/y"]["fileValue"]) == (
        "50", "40")
    assert "above 0" in parameters["x/stopTime"]["range"]


def test_a_change_is_all_or_nothing(daemon, server):
    response = server.post("set", changes={DAMPING: "50", "x/stopTime": "-1"})
    assert response.status == 422 and response.body.startswith(b"x/stopTime: ")
    assert daemon.get(DAMPING + "/y") == 40


def test_samples_are_the_ticks_that_record_gets_with_a_mark_at_the_retune(daemon, server):
    wait_until(lambda: server.samples("samples", []))
    daemon.ctl("set", "retuneTime", "0", DAMPING, "50")
    lines = daemon.ctl("record", "-d", "50ms", "-s", POSITION, "--tick").stdout.splitlines()[1:]
    recorded = [(float(line.split(",")[2]), float(line.split(",")[1])) for line in lines]
    wait_until(lambda: server.samples("samples", [])[1][-1][0] >= recorded[-1][0])
    _, rows = server.samples("samples", [POSITION], **{"from": recorded[0][0]},
                             until=recorded[-1][0])
    assert rows == recorded

    head, rows = server.samples("samples", ["x/admittance/dampingCoefficient"])
    mark, = head["marks"]
    assert mark["kind"] == "retune" and f"{DAMPING}/y: 40 → 50" in mark["text"]
    assert mark["tick"] == next(tick for tick, damping in rows if damping != 80)


def test_a_change_of_preset_is_marked(start_daemon):
    daemon = start_daemon(with_shm(axis(presets=[{"name": "fine", "stopTime": "1s"}])))
    with Server(daemon.runtime_dir, *ANY_PORT) as server, daemon.client() as client:
        wait_until(lambda: server.samples("samples", []))
        client.claim("x")
        client["x/preset"] = 1
        client.exchange(PATIENCE)
        mark, = wait_until(lambda: server.samples("samples", [])[0]["marks"])
    assert (mark["kind"], mark["text"]) == ("retune", "x: preset 1, fine")


def sockets_of(process):
    folder, found = f"/proc/{process.pid}/fd", set()
    for name in os.listdir(folder):
        try:
            found.add(os.readlink(f"{folder}/{name}"))
        except FileNotFoundError:
            pass
    return {link for link in found if link.startswith("socket:")}


def test_stalled_pages_cost_the_daemon_nothing(daemon, server):
    """More of them than the daemon has places for readers share one, and that is given up."""
    at_rest = sockets_of(daemon.process)
    wait_until(lambda: server.samples("samples", []))
    body = b'{"signals": [%s]}' % b",".join([b'"x/state"'] * 32)
    request = (b"POST /api/samples HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"
               b"Content-Length: %d\r\n\r\n%s" % (server.token.encode(), len(body), body))
    stalled = [socket.create_connection(("127.0.0.1", server.address.port)) for _ in range(10)]
    for page in stalled:
        page.sendall(request * 20)
    first = server.samples("samples", [])[1][-1][0]
    wait_until(lambda: server.samples("samples", [])[1][-1][0] > first + 100)
    assert len(sockets_of(daemon.process) - at_rest) == 1
    wait_until(lambda: sockets_of(daemon.process) <= at_rest, "the server to hang up")
    for page in stalled:
        page.close()


def test_it_outlives_the_daemon_and_ends_even_while_that_hangs(daemon):
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        old = wait_until(lambda: server.samples("samples", []))[0]["stream"]
        daemon.kill()
        assert server.post("status").status == 503
        daemon.start()

        def is_new():
            answer = server.samples("samples", [], stream=old, **{"from": 1e15})
            return answer and answer[0]["stream"] != old and answer[1]

        wait_until(is_new, "the new daemon's ticks, although they count from 0")
        daemon.process.send_signal(signal.SIGSTOP)


def preview(server, changes, unit="x", hand="hand", size=5, signals=(VELOCITY,), preset=0,
            **more):
    return server.ask("preview", unit=unit, changes=changes, **more, push={
        "hand": hand, "size": size, "seconds": 2, "preset": preset, "signals": signals})


def test_the_prediction_is_that_of_a_mass_and_a_damper_whatever_the_sensor(start_daemon):
    daemon = start_daemon(with_shm(axis(sensor={"scale": -0.01, "offset": 3})))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        answer = preview(server, {DAMPING: "20"})
    for verdict, damping in (answer["running"], 80), (answer["changed"], 40):
        rows = verdict["response"]["rows"]
        for ticks in 50, 900:
            assert rows[99 + ticks][1] == pytest.approx(
                5 / damping * (1 - math.exp(-damping / 4 * ticks / 1000)), rel=1e-6)
        assert rows[99][1] == 0 and abs(rows[-1][1]) < 1e-4
    assert daemon.get(DAMPING + "/y") == 40 and "set accepted" not in daemon.log


def test_the_prediction_starts_where_the_axis_is_with_its_live_factors(start_daemon):
    daemon = start_daemon(with_shm())
    with Server(daemon.runtime_dir, *ANY_PORT) as server, daemon.client() as client:
        start_pushing(client, force=0, position=0.3)
        client["x/admittance/externalDampingFactor"] = 2
        client.exchange(PATIENCE)
        wait_until(lambda: server.samples("samples", []) and server.ask("values", unit="x")[
            "values"]["admittance/externalDampingFactor"] == 2)
        rows = preview(server, {}, signals=[POSITION, VELOCITY])["running"]["response"]["rows"]
    assert rows[0][1] == 0.3 and rows[1000][2] == pytest.approx(5 / 160)


def test_units_that_wait_for_their_devices_are_predicted_too(start_daemon):
    device = {"name": "rig", "address": f"127.0.0.1:{free_port()}",
              "read": [{"name": "force", "address": 0}, {"name": "position"}],
              "write": [{"signal": POSITION, "address": 10}, {"signal": "x/valid"}]}
    daemon = start_daemon(with_shm(
        axis(supervision={"guardedStart": True, "maxFollowingError": 0.001}, connect={
            "admittance/measuredTorque": "rig/force",
            "admittance/referencePVA/position": "rig/position"}),
        axis("y", connect={"admittance/measuredTorque": "x/admittance/outputTorque"}),
        devices=[device], arms=[{"name": "pose", "free": ["x", "y", "z"], "translation": {
            "massLookup": 4, "dampingLookup": 80, "maxVelocity": 1}}]))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        for unit, hand, speed in (("x", "hand", VELOCITY), ("y", "hand", "y" + VELOCITY[1:]),
                                  ("pose", "hand/fz", "pose/twist/z")):
            response = preview(server, {}, unit, hand, signals=[speed])["running"]["response"]
            assert response["rows"][1000][1] == pytest.approx(5 / 80), (unit, response["notes"])


def test_a_preset_is_predicted_and_says_what_it_inherits(start_daemon):
    daemon = start_daemon(with_shm(axis(presets=[
        {"name": "fine", "admittance": {"dampingLookup": 200}}])))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        for preset, damping in (0, 80), (1, 400):
            rows = preview(server, {}, preset=preset)["running"]["response"]["rows"]
            assert rows[1000][1] == pytest.approx(5 / damping)
        inherits = {entry["path"]: entry.get("isInherited")
                    for entry in server.ask("parameters", unit="x")}
    assert inherits["x/admittance/massLookup/y"] is None
    assert inherits["x/presets/fine/admittance/massLookup/y"] is True
    assert inherits["x/presets/fine/admittance/dampingLookup/y"] is False


def test_an_arm_is_predicted_from_its_present_pose(start_daemon):
    daemon = start_daemon((ROOT / "config/demo-ui.yaml").read_text().replace(
        "six-joint", f"{ROOT}/config/six-joint"))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        wait_until(lambda: server.samples("samples", []))
        answer = preview(server, {"arm/translation/dampingLookup": "240"}, "arm", "hand/fx", -6,
                         ["arm/twist/x"])
    assert answer["running"]["response"]["rows"][1000][1] == pytest.approx(-6 / 120, rel=1e-3)
    assert answer["changed"]["response"]["rows"][1000][1] == pytest.approx(-6 / 240, rel=1e-3)


def test_an_arms_prediction_names_the_wall_that_held_it(start_daemon):
    daemon = start_daemon(example(startPosition=START, world={},
                                  workspace={"max": [2, 0.05, 2]}))
    with Server(daemon.runtime_dir, *ANY_PORT) as server:
        answer = preview(server, {}, "arm", "hand/fy", 12, ["arm/twist/y"])
    assert "it is held back by workspace/max y" in answer["running"]["response"]["notes"]


def test_a_preview_says_what_check_and_set_would(daemon, server, tmp_path):
    changes = {"x/admittance/measuredTorqueDeadZone": "0"}
    answer = preview(server, changes, contact={"stiffness": "20000", "delay": "5ms"})
    assert "creep" in answer["changed"]["warnings"] and "creep" not in answer["running"]["warnings"]
    server.post("set", changes=changes)
    checked = admitctl("check", "/dev/stdin", "--axis", "x", "--contact-stiffness", 20000,
                       "--delay", "5ms", input=daemon.ctl("dump").stdout)
    assert (checked.stdout, checked.stderr) == (answer["changed"]["report"],
                                                answer["changed"]["warnings"])
    for changes in {DAMPING: "-1"}, {DAMPING: "1,5"}, {"period": "2ms"}, {"x/nothing": "1"}:
        tried = server.post("preview", unit="x", changes=changes)
        assert tried.status == 422
        assert tried.body == server.post("set", changes=changes).body.strip()


def test_flight_records_are_listed_and_read_but_no_other_file(daemon, server):
    assert server.ask("flights") == []
    daemon.ctl("set", "x/supervision/maxForce", "1")
    name = wait_until(lambda: server.ask("flights"))[0]["name"]
    head, rows = server.samples("flight", [POSITION, "x/fault", "x/state"], name=name)
    replayed = admitctl("replay", daemon.state_dir / name, "--recorded", "-s", POSITION).stdout
    assert [row[1] for row in rows] == [float(line.split(",")[1])
                                        for line in replayed.splitlines()[1:]]
    fault = head["marks"][-1]
    assert fault["tick"] == next(row[0] for row in rows if row[2]) and "maxForce" in fault["text"]
    assert rows[-1][3] == FAULTED and "note" not in head

    whole = (daemon.state_dir / name).read_bytes()
    (daemon.state_dir / "flight-cut.rec").write_bytes(whole[:-100])
    assert "cut short" in server.samples("flight", [], name="flight-cut.rec")[0]["note"]
    (daemon.state_dir.parent / "flight-outside.rec").write_bytes(whole)
    (daemon.state_dir / "flight-link.rec").symlink_to("../flight-outside.rec")
    (daemon.state_dir / "flight-folder").mkdir()
    (daemon.state_dir / "flight-text.rec").write_text("not a recording")
    for other in ("../flight-outside.rec", "flight-folder/../../flight-outside.rec",
                  "flight-link.rec", "flight-text.rec", "flight-none.rec", "set-values.yaml"):
        response = server.post("flight", name=other, signals=[])
        assert response.status == 422 and other.encode() in response.body
