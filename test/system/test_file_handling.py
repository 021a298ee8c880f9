"""YAML that other readers take otherwise, files behind links, and users' text in the log."""

import os
import re
import threading

import pytest
import yaml

from harness import admitctl, admittance, axis, with_shm

MASS = "x/admittance/massLookup/y"
PLAIN = """version: 1
period: 1ms
axes:
  - name: x
    actuator: {substeps: 10}
    sensor: {loadLookup: {x: [0, 1], y: [-12, 2]}}
    admittance:
      massLookup: 2
      dampingLookup: 40
      velocityIntegrator: {outputMin: -1, outputMax: 1}
"""


@pytest.fixture
def check(tmp_path):
    def check_text(text):
        (tmp_path / "a.yaml").write_text(text)
        return admitctl("check", tmp_path / "a.yaml", check=False)
    return check_text


@pytest.mark.parametrize("old, new, words", [
    ("Lookup: 2", "Lookup: !lb 2", "x/admittance/massLookup: warning: the tag !lb is ignored"),
    ("[0, 1]", "[0, !deg 1]", "loadLookup/x: warning: the tag !deg"),
    ("[0, 1]", "!!python/tuple [0, 1]", "the tag !!python/tuple"),
    ("- name: x", "- !Axis\n    name: x", "x: warning: the tag !Axis"),
    ("version", "!Config\nversion", "the tag !Config"),
    ("{substeps: 10}", "{<<: !base {substeps: 10}}", "the tag !base"),
    ("Lookup: 2", "Lookup: !!float 2", None),
    ("substeps: 10", "substeps: 010", "010 is read as the decimal 10, not as the octal 8"),
    ("-12", "-012", "decimal -12, not as the octal -10"),
    ("Lookup: 2", "Lookup: 002", None),
    ("Lookup: 40", "Lookup: 040.0", None),
    ("Lookup: 40", "Lookup: '040'", None),
])
def test_tags_and_leading_zeros_change_no_value_and_are_named(check, old, new, words):
    plain, done = check(PLAIN), check(PLAIN.replace(old, new))
    assert (done.returncode, done.stdout) == (0, plain.stdout)
    extra = [line for line in done.stderr.splitlines()
             if line.partition("warning")[2] not in plain.stderr]
    assert [words in line for line in extra] == ([True] if words else [])


@pytest.mark.parametrize("old, new", [("{substeps: 10}", "!include servo.yaml"),
                                      ("Lookup: 2", "Lookup: !ENV MASS")])
def test_a_tag_that_was_to_give_the_value_is_the_cause(check, old, new):
    done = check(PLAIN.replace(old, new))
    assert done.returncode == 1 and re.search(r"tags such as !\w+ are not supported", done.stderr)


@pytest.mark.parametrize("address, host", [("127.0.0.010:502", "127.0.0.8"),
                                           ("127.000.0.001", None)])
def test_an_octal_part_of_an_address_is_named(check, address, host):
    done = check(PLAIN + f"devices: [{{name: d, address: '{address}', "
                         "read: [{name: f, address: 0}]}]\n")
    assert done.returncode == 0
    assert re.findall(r"this host is ([\d.]+)", done.stderr) == ([host] if host else [])


@pytest.mark.parametrize("written", ["\n  listen: [::1]:502", " {listen: [fe80::1]:502}",
                                     "\n  listen: '::1:502'"])
def test_the_hint_for_an_ipv6_address_can_be_pasted(check, written):
    refused = check(f"{PLAIN}modbus:{written}\n")
    hint = refused.stderr.split()[-1]
    assert refused.returncode == 1 and "quotes" in refused.stderr
    assert check(f"{PLAIN}modbus:\n  listen: {hint}\n").returncode == 0


def watched(mass):
    return yaml.safe_dump(with_shm(axis(admittance=admittance(massLookup=mass)), watch=True))


def swap_link(link, target):
    link.with_name("next").symlink_to(target)
    link.with_name("next").rename(link)


def relink(link, target):
    link.unlink()
    link.symlink_to(target)


@pytest.mark.parametrize("point", [swap_link, relink])
@pytest.mark.parametrize("link, target", [("admitd.yaml", "{}/a.yaml"), ("current", "{}")])
def test_the_watch_follows_a_link_that_is_pointed_elsewhere(make_daemon, point, link, target):
    daemon = make_daemon("")
    folder = daemon.file.parent
    for name, mass in ("one", 2), ("two", 3):
        (folder / name).mkdir()
        (folder / name / "a.yaml").write_text(watched(mass))
    (folder / "current").symlink_to("one")
    relink(daemon.file, "current/a.yaml")
    daemon.start()

    point(folder / link, target.format(folder / "two"))
    daemon.wait_for(MASS, 3)
    (folder / "two/a.yaml").write_text(watched(4))
    daemon.wait_for(MASS, 4)


def test_a_busy_folder_stops_neither_the_watch_nor_the_socket(start_daemon):
    daemon = start_daemon(watched(2))
    done = threading.Event()

    def scribble():
        with open(daemon.file.with_name("a"), "wb", 0) as one, \
                open(daemon.file.with_name("b"), "wb", 0) as other:
            while not done.is_set():
                os.pwrite(one.fileno(), b"x", 0)
                os.pwrite(other.fileno(), b"x", 0)

    scribbler = threading.Thread(target=scribble)
    scribbler.start()
    try:
        daemon.write(watched(3))
        daemon.wait_for(MASS, 3)
    finally:
        done.set()
        scribbler.join()


def test_a_users_text_never_starts_a_log_line(make_daemon):
    daemon = make_daemon(with_shm(axis(stopTime=20)))  # which is warned of, with the file's name
    daemon.file = daemon.file.rename(daemon.file.with_name("a\nforged.yaml"))
    daemon.state_dir = daemon.state_dir.with_name("b\nforged")
    (daemon.state_dir / "set-values.yaml.new").mkdir(parents=True)
    daemon.start()
    daemon.ctl("set", MASS, "3")
    refused = daemon.ctl("set", "x\nforged\r\x1b[2J", "1", check=False)
    daemon.ctl("set", MASS, '"1\\nforged"', check=False)
    daemon.write(with_shm(**{"key\nforged": 1}))
    daemon.ctl("reload", check=False)
    daemon.stop()
    assert daemon.log.count("\\nforged") == daemon.log.count("forged") >= 5
    assert "x\\nforged\\x0d\\x1b[2J" in daemon.log and len(refused.stderr.splitlines()) == 1
