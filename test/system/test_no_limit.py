"""Inf, in each of its spellings, means that there is no limit."""

import math

import pytest
import yaml

from harness import admitctl, configuration
from toolchains import output_of, write_config


def trace(folder, high, low):
    config = write_config(folder, f"{{fin_maxrate: {high}, fin_max: {high}, fin_min: {low}}}")
    return output_of("simulate", config, "-", stdin="x/actuator/demand\n" + "1e6\n" * 20)


@pytest.mark.parametrize(
    "spelling",
    ["Inf", "inf", ".inf", ".Inf", "Infinity", "1e20", "3.4e38", "realmax", "Inf*pi/180"],
)
def test_every_spelling_lifts_the_limits(spelling, tmp_path):
    assert trace(tmp_path, spelling, f"-{spelling}") == trace(tmp_path, "1e9", "-1e9")


@pytest.mark.parametrize(
    "actuator, message",
    [
        ("{wn_fin: Inf}", "not finite"),
        ("{fin_act_0: 1e20}", "out of range"),
        ("{fin_maxrate: -Inf}", "not finite"),
        ("{fin_maxrate: -1e20}", "out of range"),
        ("{fin_maxrate: Inf-Inf}", "not a finite"),
        ("{fin_max: -Inf, fin_min: -Inf}", "not above minDeflection"),
        ("{fin_max: Inf, fin_min: 1e20}", "not above minDeflection"),
    ],
)
def test_infinity_is_refused_where_it_is_no_limit(actuator, message, tmp_path):
    result = admitctl("check", write_config(tmp_path, actuator), check=False)
    assert result.returncode == 1 and message in result.stderr


def test_a_daemon_dumps_stores_and_records_an_absent_limit(start_daemon, tmp_path):
    unwatched = {"source": "none", "supervision": {"maxLateness": 0}}
    actuator = {"fin_min": "-Inf", "fin_max": "Inf", "fin_maxrate": 1, "fin_act_vel": 0.5}
    daemon = start_daemon(configuration({"name": "x", **unwatched, "actuator": actuator}))
    daemon.ctl("set", "x/actuator/rateLimit", "1e20")
    daemon.stop()
    daemon.start()
    dumped = yaml.safe_load(daemon.ctl("dump").stdout)["axes"][0]["actuator"]
    limits = [dumped[key] for key in ("minDeflection", "maxDeflection", "rateLimit")]
    assert limits == [-math.inf, math.inf, math.inf]
    daemon.ctl("record", "--full", tmp_path / "full.rec", "--duration", "50ms")
    assert "bit for bit" in admitctl("replay", tmp_path / "full.rec").stderr
