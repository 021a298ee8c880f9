"""Which of the file and a set value wins, and what a full disk does to it and to records."""

import itertools
import os
import random
from pathlib import Path

import pytest

from harness import (FAULTED, FORCE, admittance, axis, exchange_until, run, start_pushing,
                     wait_until, with_shm)

MASS, DAMPING = "x/admittance/massLookup/y", "x/admittance/dampingLookup/y"
TABLE, SPEED = "x/admittance/dampingLookup", "x/admittance/velocityIntegrator/outputMax"


def tuned(name="x", top=(), **changes):
    return with_shm(axis(name, admittance=admittance(**changes)), **dict(top))


def restart(daemon):
    daemon.kill()
    return daemon.start()


@pytest.fixture(params=["reload", "restart"])
def take_up(request):
    return restart if request.param == "restart" else lambda daemon: daemon.ctl("reload")


@pytest.mark.parametrize("value", [60, 40, 50], ids=["new", "the old file's", "the new file's"])
def test_a_set_beats_an_older_edit_and_yields_to_a_newer(start_daemon, take_up, value):
    daemon = start_daemon(tuned())
    daemon.write(tuned(dampingLookup=50, massLookup=3))
    daemon.ctl("set", DAMPING, value)
    assert (daemon.get(DAMPING), daemon.get(MASS)) == (value, 2)
    take_up(daemon)
    assert (daemon.get(DAMPING), daemon.get(MASS)) == (value, 3)
    assert daemon.status()["setValues"] == (value != 50)
    daemon.write(tuned())
    take_up(daemon)
    assert daemon.get(DAMPING) == 40


@pytest.mark.parametrize("other", [(MASS, 5), ("x/admittance", "{massLookup: 5}")])
def test_a_set_of_another_key_does_not_renew_an_older_one(start_daemon, take_up, other):
    daemon = start_daemon(tuned())
    daemon.ctl("set", DAMPING, 60)
    daemon.write(tuned(dampingLookup=50, massLookup=3))
    daemon.ctl("set", *other)
    assert daemon.get(DAMPING) == 60
    take_up(daemon)
    assert (daemon.get(DAMPING), daemon.get(MASS)) == (50, 5)


def test_a_set_beats_an_edit_that_the_watch_has_refused(start_daemon):
    watched = {"watch": True}
    daemon = start_daemon(tuned(top=watched))
    daemon.write(tuned(top=watched, dampingLookup=50, maassLookup=3))
    daemon.wait_for_log("reload refused")
    daemon.ctl("set", DAMPING, 60)
    daemon.write(tuned(top=watched, dampingLookup=50, massLookup=3))
    daemon.wait_for(MASS, 3)
    assert daemon.get(DAMPING) == 60


@pytest.mark.parametrize("spoil", [lambda file: file.write_text("axes: ["), os.unlink])
def test_a_set_needs_no_readable_file(start_daemon, spoil):
    daemon = start_daemon(tuned())
    spoil(daemon.file)
    assert "the file cannot be read now" in daemon.ctl("set", DAMPING, 60).stderr
    daemon.write(tuned())
    assert restart(daemon).get(DAMPING) == 60


def table_of(daemon):
    return [daemon.ctl("get", f"{TABLE}/{key}").stdout.strip() for key in ("x", "y", "gain")]


def sloped(**changes):
    return tuned(dampingLookup={"x": [0, 1], "y": [40, 60], **changes})


@pytest.mark.parametrize("key, value", [("y", "[10, 20]"), ("gain", "3")])
def test_an_edit_of_a_table_drops_all_that_was_set_in_it(start_daemon, take_up, key, value):
    daemon = start_daemon(sloped())
    daemon.ctl("set", f"{TABLE}/{key}", value)
    daemon.write(sloped(x=[0, 0.1]))
    take_up(daemon)
    assert table_of(daemon) == ["[0, 0.1]", "[40, 60]", "1"]
    daemon.wait_for_log("says {x: [0, 0.1], y: [40, 60]}")


def test_a_set_in_a_table_keeps_all_of_it_against_an_older_edit(start_daemon, take_up):
    daemon = start_daemon(sloped())
    daemon.write(sloped(x=[0, 0.1, 0.2], y=[1, 2, 3], gain=2))
    daemon.ctl("set", DAMPING, "[10, 20]")
    take_up(daemon)
    assert table_of(daemon) == ["[0, 1]", "[10, 20]", "1"]


def test_a_table_from_an_older_store_is_kept_and_then_dropped_whole(make_daemon):
    daemon = make_daemon(sloped())
    daemon.state_dir.mkdir()
    (daemon.state_dir / "set-values.yaml").write_text(
        f"version: 1\ncount: 1\nvalues:\n  - file: '{daemon.file.resolve()}'\n"
        f"    path: {DAMPING}\n    value: '[10, 20]'\n    fileValue: '[40, 60]'\n")
    assert table_of(daemon.start()) == ["[0, 1]", "[10, 20]", "1"]
    daemon.write(sloped(x=[0, 0.1]))
    assert table_of(restart(daemon)) == ["[0, 0.1]", "[40, 60]", "1"]


def test_a_renamed_axis_keeps_its_values_until_they_are_unset(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, 3)
    daemon.write(tuned("lift"))
    assert restart(daemon).status()["setValues"] == 0
    assert f"{MASS}: the set value 3 is unused" in daemon.log
    daemon.ctl("set", "lift/stopTime", "1s")
    daemon.ctl("reload")
    assert daemon.get("lift" + MASS[1:]) == 2

    daemon.write(tuned())
    assert restart(daemon).get(MASS) == 3
    daemon.ctl("unset", "lift")
    assert "lift" not in (daemon.state_dir / "set-values.yaml").read_text()


@pytest.mark.parametrize("seed", range(3))
def test_the_newest_edit_wins_in_any_order_of_events(start_daemon, seed):
    generator, fresh = random.Random(seed), itertools.count(100)
    keys = {"massLookup": MASS, "measuredTorqueDeadZone": "x/admittance/measuredTorqueDeadZone"}
    on_disk = dict.fromkeys(keys, 2)
    loaded, running, newest = dict(on_disk), dict(on_disk), dict(on_disk)
    daemon = start_daemon(tuned(**on_disk))
    for _ in range(60):
        key = generator.choice(list(keys))
        event = generator.choice(["edit", "edit", "set", "set", "unset", "reload", "restart"])
        if event == "edit":
            on_disk[key] = newest[key] = next(fresh)
            daemon.write(tuned(**on_disk))
        elif event == "set":
            value = generator.choice([next(fresh), on_disk[key], loaded[key], running[key]])
            running[key] = newest[key] = value
            daemon.ctl("set", keys[key], value)
        elif event == "unset":
            running[key], newest[key] = loaded[key], on_disk[key]
            daemon.ctl("unset", keys[key])
        else:
            loaded, running = dict(on_disk), dict(newest)
            restart(daemon) if event == "restart" else daemon.ctl("reload")
        assert daemon.ctl("get", *keys.values()).stdout.split()[1::2] == [
            str(value) for value in running.values()]


def block_store(daemon):
    """Nothing can be written aside while a folder is in the way. Gives the way to free it."""
    obstacle = daemon.state_dir / "set-values.yaml.new"
    obstacle.mkdir()
    return obstacle.rmdir


def lose_the_runtime_folder(daemon):
    daemon.kill()
    for path in daemon.runtime_dir.iterdir():
        path.unlink()


@pytest.mark.parametrize("change", [("set", SPEED, 0.05), ("unset", SPEED), ("reload",)])
def test_a_disk_that_refuses_stops_no_change_and_a_restart_keeps_it(start_daemon, change):
    daemon = start_daemon(tuned())
    daemon.ctl("set", SPEED, 0.5)
    free = block_store(daemon)
    if change == ("reload",):
        daemon.write(tuned(velocityIntegrator={"outputMin": -0.25, "outputMax": 0.05}))
    said = daemon.ctl(*change).stderr
    assert "not stored" in said and f"{SPEED}: a restart may bring back the stored 0.5" in said
    slow = 0.25 if change[0] == "unset" else 0.05
    assert (daemon.get(SPEED), daemon.status()["setValuesStored"]) == (slow, False)
    assert "not stored" in daemon.ctl("status").stdout

    assert (restart(daemon).get(SPEED), daemon.status()["setValuesStored"]) == (slow, False)
    free()
    assert "not stored" not in daemon.ctl("set", MASS, 3).stderr
    lose_the_runtime_folder(daemon)
    assert (daemon.start().get(SPEED), daemon.get(MASS)) == (slow, 3)
    assert "may be older" not in daemon.log


def test_the_store_catches_up_by_itself(start_daemon):
    daemon = start_daemon(tuned())
    free = block_store(daemon)
    assert "bring back the file's 0.25" in daemon.ctl("set", SPEED, 0.05).stderr
    free()
    wait_until(lambda: daemon.status()["setValuesStored"])
    assert not list(daemon.runtime_dir.glob("unstored*"))
    assert restart(daemon).get(SPEED) == 0.05


def test_a_stale_store_is_named_after_a_reboot(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", SPEED, 0.5)
    free = block_store(daemon)
    daemon.ctl("set", SPEED, 0.05)
    lose_the_runtime_folder(daemon)
    free()
    assert daemon.start().get(SPEED) == 0.5
    assert "may be older than the last that were set" in daemon.log


def fragile(**recorder):
    return with_shm(axis(supervision={"maxLateness": 0, "maxForce": 50}), recorder=recorder)


def cause_a_fault(daemon):
    with daemon.client() as client:
        start_pushing(client)
        client[FORCE] = -60
        exchange_until(client, lambda: client["x/state"] == FAULTED)
    daemon.wait_for_log("flight record")


@pytest.mark.parametrize("recorder", [{"diskMegabytes": 4}, {"maxMegabytes": 1}])
def test_flight_records_keep_to_their_budget(start_daemon, recorder):
    daemon = start_daemon(fragile(**recorder))
    for number in range(1, 7):
        (daemon.state_dir / f"flight-{number:06}-x-fault4.rec").write_bytes(bytes(1 << 20))
    cause_a_fault(daemon)
    assert sorted(int(path.name[7:13]) for path in daemon.state_dir.iterdir()) == [4, 5, 6, 7]


@pytest.fixture
def on_small_disk(make_daemon):
    """A daemon whose state folder is a tmpfs of 4 MiB, and the way into that folder."""
    if run("unshare", "-Urm", "true", check=False).returncode:
        pytest.skip("a small disk needs a user namespace")
    daemon = make_daemon(fragile())
    daemon.state_dir.mkdir()
    daemon.start(wrapper=["unshare", "-Urm", "sh", "-c",
                          'mount -t tmpfs -o size=4m none "$0" && exec "$@"', daemon.state_dir])
    return daemon, Path(f"/proc/{daemon.process.pid}/root{daemon.state_dir}")


def test_a_full_disk_lets_the_machine_be_slowed(on_small_disk):
    daemon, folder = on_small_disk
    with pytest.raises(OSError, match="No space"):
        (folder / "other").write_bytes(bytes(5 << 20))
    assert "not stored" in (said := daemon.ctl("set", SPEED, 0.05).stderr) and "No space" in said
    assert daemon.get(SPEED) == 0.05


@pytest.mark.parametrize("filler, left", [
    ("other", "other"), ("flight-000001-x-fault4.rec", "flight-000002-x-fault4.rec")])
def test_a_flight_record_leaves_room(on_small_disk, filler, left):
    daemon, folder = on_small_disk
    (folder / filler).write_bytes(bytes(3700 << 10))
    cause_a_fault(daemon)
    assert [path.name for path in folder.iterdir()] == [left]
    assert ("too little room" in daemon.log) == (filler == "other")
    assert "not stored" not in daemon.ctl("set", SPEED, 0.05).stderr
