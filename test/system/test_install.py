"""make install and uninstall, into a temporary DESTDIR. test/vm/service tries the units."""

import csv
import io
import os
import shlex
import sys

import pytest

from harness import (ADMITCTL, BUILD, POSITION, ROOT, SANITIZED, VELOCITY, admitctl, run,
                     with_shm)

PREFIX = "/opt/machine"
plain_build = pytest.mark.skipif(SANITIZED, reason="plain programs cannot load a sanitized library")


def make(goal, destdir, prefix=PREFIX):
    """The programs are built already, and perhaps with flags that this make does not know."""
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    return run("make", "-s", "-C", ROOT, "--assume-old=all", goal, f"BUILD={BUILD}",
               f"DESTDIR={destdir}", f"PREFIX={prefix}", env=environment)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def destdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("destdir")
    make("install", folder)
    return folder


@pytest.fixture(scope="module")
def tree(destdir):
    return destdir / PREFIX.lstrip("/")


def test_everything_lands_below_the_prefix(destdir, tree):
    assert len(files_in(destdir)) == len(files_in(tree))
    assert files_in(tree) >= {
        "bin/admitd", "bin/admitctl", "etc/admitd/admitd.yaml", "lib/libadmit.so.1",
        "lib/sysusers.d/admitd.conf", "lib/udev/rules.d/60-admitd.rules",
        "share/man/man1/admitctl.1", "share/man/man5/admitd.yaml.5", "share/man/man8/admitd.8",
        "share/doc/admitd/docs/reference.md", "share/doc/admitd/examples/starting-point.yaml",
        "share/doc/admitd/examples/six-joint-arm.urdf"}
    assert run(tree / "bin/admitctl", "--version").stdout == admitctl("--version").stdout


@pytest.mark.parametrize("unit, file, folder", [("admitd", "admitd", "admitd"),
                                                ("admitd@", "%i", "admitd-%i")])
def test_units_name_the_installed_paths(tree, unit, file, folder):
    text = (tree / f"lib/systemd/system/{unit}.service").read_text()
    assert "/usr/bin" not in text
    assert set(text.splitlines()) >= {
        f"Environment=ADMITD_CONFIG={PREFIX}/etc/admitd/{file}.yaml",
        f"ExecReload={PREFIX}/bin/admitctl --runtime-dir %t/{folder} reload",
        f"RuntimeDirectory={folder}", f"StateDirectory={folder}"}


@plain_build
def test_an_example_builds_through_pkg_config_and_runs(destdir, tree, tmp_path, start_daemon):
    flags = run("pkg-config", "--cflags", "--libs", "admit", env={
        **os.environ, "PKG_CONFIG_LIBDIR": str(tree / "lib/pkgconfig"),
        "PKG_CONFIG_SYSROOT_DIR": str(destdir)}).stdout
    program = tmp_path / "push"
    run("gcc", tree / "share/doc/admitd/examples/push_shm.c", "-o", program, *shlex.split(flags))
    daemon = start_daemon(with_shm())
    run(program, daemon.runtime_dir, env={"LD_LIBRARY_PATH": str(tree / "lib")})
    assert daemon.get(POSITION) > 0


@plain_build
def test_the_python_module_finds_the_library_by_its_soname(tree, start_daemon):
    [module] = tree.rglob("admit.py")
    daemon = start_daemon(with_shm())
    run(sys.executable, "-B", tree / "share/doc/admitd/examples/push_shm.py", daemon.runtime_dir,
        env={"LD_LIBRARY_PATH": str(tree / "lib"), "PYTHONPATH": str(module.parent)})
    assert daemon.get(POSITION) > 0


def test_uninstall_leaves_no_file(tmp_path):
    folder = tmp_path / "with a space"
    make("install", folder, "/usr/local")
    assert "etc/admitd/admitd.yaml" in files_in(folder)
    make("uninstall", folder, "/usr/local")
    assert files_in(folder) == set()


def test_an_edited_configuration_outlives_install_and_uninstall(tmp_path):
    make("install", tmp_path, "/usr")
    file = tmp_path / "etc/admitd/admitd.yaml"
    file.write_text("mine")
    for goal in ("install", "uninstall"):
        assert str(file) in make(goal, tmp_path, "/usr").stderr
        assert file.read_text() == "mine"
    assert files_in(tmp_path) == {"etc/admitd/admitd.yaml"}


@pytest.mark.parametrize("inputs", [
    {"measuredTorque": -500}, {"actuatorFeedForwardTorque": 500}, {"inputPVA/velocity": 1},
    {"inputPVA/position": 0.3}, {"disable": 1, "referencePVA/velocity": 1},
    {"disableDynamics": 1, "referencePVA/velocity": -1}], ids="+".join)
def test_the_default_configuration_moves_nothing(inputs):
    rows = [["time", *(f"x/admittance/{name}" for name in inputs)],
            [0, *[0] * len(inputs)], [0.1, *inputs.values()]]
    done = admitctl("simulate", ROOT / "config/admitd.yaml", "-", "--duration", "1s",
                    input="".join(",".join(map(str, row)) + "\n" for row in rows))
    trace = list(csv.DictReader(io.StringIO(done.stdout)))
    assert trace[-1]["x/running"] == "1"
    assert {float(row[path]) for row in trace for path in (POSITION, VELOCITY)} == {0}


def completions(tree, *words):
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
              '_admitd_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return run("bash", "-c", script, "bash", tree / "share/bash-completion/completions/admitd",
               *words).stdout.split()


def test_completion_offers_commands_and_options(tree):
    assert completions(tree, ADMITCTL, "si") == ["simulate"]
    assert completions(tree, ADMITCTL, "--ru") == ["--runtime-dir"]
    assert completions(tree, ADMITCTL, "simulate", "--d") == ["--duration"]
    assert completions(tree, ADMITCTL, "check", "") == []
    assert completions(tree, tree / "bin/admitd", "--s") == ["--state-dir"]


def test_completion_offers_the_running_daemons_paths_and_axes(tree, start_daemon):
    words = ADMITCTL, "--runtime-dir", start_daemon(with_shm()).runtime_dir
    assert completions(tree, *words, "get", "x/admittance/outputPVA/p") == [POSITION]
    assert completions(tree, *words, "clear", "") == ["x"]
