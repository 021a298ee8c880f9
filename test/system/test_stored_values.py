"""Set values on the disk: they outlast a kill, belong to their file, and still open."""

import random
import re
import threading
import time

import pytest

from harness import SANITIZED, run, wait_until
from tuning_example import DAMPING, MASS, tuned


@pytest.mark.parametrize("how", ["reload", "restart"])
def test_a_set_value_lasts_until_the_files_own_value_changes(start_daemon, how):
    daemon = start_daemon(tuned())

    def take_up(config):
        daemon.write(config)
        if how == "reload":
            daemon.ctl("reload")
        else:
            daemon.kill()
            daemon.start()

    daemon.ctl("set", MASS, "3", "x/admittance/dampingLookup", "{x: [0, 1], y: [10, 20]}")
    take_up(tuned(measuredTorqueDeadZone=1))
    assert daemon.ctl("get", MASS, DAMPING).stdout == f"{MASS} 3\n{DAMPING} [10, 20]\n"

    take_up(tuned(dampingLookup=50))
    assert (daemon.get(MASS), daemon.get(DAMPING)) == (3, 50)
    daemon.wait_for_log(f"{DAMPING}: the set value [10, 20] is dropped")
    take_up(tuned())
    assert (daemon.get(MASS), daemon.get(DAMPING)) == (3, 40)


def test_set_values_belong_to_their_file(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3")
    daemon.stop()
    first, daemon.file = daemon.file, daemon.file.with_name("größer 'x'.yaml")
    daemon.write(tuned())
    assert daemon.start().get(MASS) == 2 and "values for other files" in daemon.log
    daemon.ctl("set", DAMPING, "50")
    daemon.stop()
    assert daemon.start().get(DAMPING) == 50
    daemon.stop()
    daemon.file = first.parent / "state/.." / first.name
    assert (daemon.start().get(MASS), daemon.get(DAMPING)) == (3, 40)


def test_a_refused_reload_drops_no_set_value(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3", "x/admittance/positionIntegrator/outputMin", "0.5")
    daemon.write(tuned(massLookup=5, positionIntegrator={"outputMax": 0.4}))
    assert "conflicts with a value that was set" in daemon.ctl("reload", check=False).stderr
    daemon.write(tuned())
    daemon.stop()
    assert daemon.start().get(MASS) == 3


def test_a_kill_during_set_leaves_the_old_or_the_new_value(make_daemon):
    daemon = make_daemon(tuned())
    generator = random.Random(4)
    acknowledged = 2

    def keep_setting():
        nonlocal acknowledged
        while daemon.ctl("set", MASS, acknowledged + 1, DAMPING, 20 * (acknowledged + 1),
                         check=False).returncode == 0:
            acknowledged += 1

    daemon.start()
    for _ in range(60):
        setter = threading.Thread(target=keep_setting)
        before, began = acknowledged, time.monotonic()
        setter.start()
        wait_until(lambda: acknowledged > before, "a set")
        time.sleep(generator.uniform(0, time.monotonic() - began))
        daemon.kill()
        setter.join()
        daemon.start()
        assert daemon.get(MASS) in (acknowledged, acknowledged + 1)
        acknowledged = int(daemon.get(MASS))
        assert daemon.get(DAMPING) == 20 * acknowledged


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's leak check cannot run under strace")
def test_a_value_is_on_the_disk_before_it_is_acknowledged(make_daemon, tmp_path):
    daemon = make_daemon(tuned())
    daemon.start(wrapper=["strace", "-D", "-f", "-y", "-o", tmp_path / "calls", "-e",
                          "trace=fsync,rename,renameat,renameat2,sendto"])
    daemon.ctl("set", MASS, "3")
    order = (r"fsync\(\d+<[^>]*set-values.yaml.new>.*rename.*set-values.yaml.*"
             rf"fsync\(\d+<{daemon.state_dir}>.*sendto")
    wait_until(lambda: re.search(order, (tmp_path / "calls").read_text(), re.DOTALL), "the calls")


def test_the_stored_values_of_format_1_still_open(make_daemon):
    daemon = make_daemon(tuned())
    daemon.state_dir.mkdir()
    (daemon.state_dir / "set-values.yaml").write_text(
        f"version: 1\ncount: 2\nvalues:\n  - file: '{daemon.file.resolve()}'\n    path: {MASS}\n"
        f"    value: 3\n    fileValue: 2\n  - file: '{daemon.file.resolve()}'\n"
        "    path: x/startPosition\n    value: '-0.5'\n    fileValue: 'null'\n")
    daemon.start()
    assert (daemon.get(MASS), daemon.get("x/startPosition")) == (3, -0.5)


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:text.rindex("  - file")],
                                    lambda text: text.replace("version: 1", "version: 2")])
def test_unreadable_stored_values_stop_the_start_and_are_left_alone(start_daemon, damage):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3", DAMPING, "50")
    daemon.stop()
    store = daemon.state_dir / "set-values.yaml"
    store.write_text(damaged := damage(store.read_text()))
    refused = run(*daemon.command, check=False)
    assert refused.returncode == 1 and refused.stderr.startswith(f"{store}:1:1: ")
    assert store.read_text() == damaged
