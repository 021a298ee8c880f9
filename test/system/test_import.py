"""admitctl import on whole scripts; test/unit/import_script_test.c has the single constructs."""

import re

import pytest

from harness import admitctl
from toolchains import OCTAVE, output_of, run_tool, write_config

SET_UP = """\
% Stellantrieb für das Ruder, ±30°
clear all; close all
d2r = pi/180;                      % Grad → rad
label = 'fin_max = 1; 100% travel';
drag = [0.1 0.2; ...
        0.3 0.4]';
for k = 1:2
    drag(k, end) = 2^k;
end
servo.hertz = 24;

wn_fin      =  2*pi*servo.hertz;   % Bandbreite
z_fin       =  1/sqrt(2);
fin_max     =  30.0*d2r; fin_min = -fin_max/2^2;
fin_maxrate =  deg2rad(450 + ...
                       50);
%{
fin_maxrate = 1;
%}
fin_act_0   = -2^-4;
"""


def values_of(yaml):
    return {name: float(value) for value, name in re.findall(r": (\S+)  # (\w+)", yaml)}


def test_values_are_those_that_octave_computes(tmp_path):
    values = values_of(output_of("import", "-", stdin=SET_UP))
    assert len(values) == 6
    (tmp_path / "set_up.m").write_text(f"{SET_UP}printf('%.17g\\n', {', '.join(values)})")
    computed = run_tool(f"{OCTAVE} set_up.m", tmp_path).split()
    assert list(values.values()) == [float(value) for value in computed]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "shift_jis", "gbk"])
def test_comments_may_be_in_any_encoding(encoding, tmp_path):
    script = tmp_path / "set_up.m"
    script.write_bytes(f"% 舵の表\n{SET_UP}".replace("\n", "\r\n").encode(encoding, "replace"))
    result = admitctl("import", script)
    assert result.stdout == output_of("import", "-", stdin=SET_UP)
    assert "fin_act_vel is not set" in result.stderr


def test_export_then_import_gives_the_same_actuator(tmp_path):
    actuator = "{wn_fin: 100/3, fin_max: 25*pi/180, fin_maxrate: Inf, fin_act_vel: -1/7}"
    config = write_config(tmp_path, actuator)
    script = output_of("export", config, "x", "--target", "simulink")
    section = output_of("import", "-", stdin=script)
    assert "substeps and samplingTime do not cross" in section
    config.write_text("version: 1\nperiod: 1ms\naxes:\n  - name: x\n" + section)
    assert output_of("export", config, "x", "--target", "simulink") == script


def test_nothing_is_executed(tmp_path):
    witness = tmp_path / "witness"
    script = f"!touch {witness}\nwn_fin = 2;\nz_fin = fopen('{witness}', 'w');\n"
    result = admitctl("import", "-", input=script, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "stdin:3: z_fin cannot be worked out" in result.stderr
    assert not witness.exists()


@pytest.mark.parametrize(
    "content, cause",
    [(None, "No such file"), (b"PK\3\4", "zip archive"), (b"%" * (17 << 20), "limit of 16 MiB")],
    ids=["absent", "slx", "huge"],
)
def test_what_is_no_script_is_refused(content, cause, tmp_path):
    path = tmp_path / "model.m"
    if content:
        path.write_bytes(content)
    result = admitctl("import", path, check=False)
    assert result.returncode == 1
    assert f"{path}: " in result.stderr and cause in result.stderr


def test_numbers_reach_a_block_rounded_as_octave_rounds_them(tmp_path):
    script = """w = 1234.56789012345678; b = 'm/a';
        set_param(b, 'wn_fin', num2str(w), 'z_fin', num2str(1/w), 'fin_max', num2str(w, 2));
        set_param(b, 'fin_min', ['-' num2str(w, '%8.1f')], 'fin_maxrate', mat2str(w));
        set_param(b, 'fin_act_0', sprintf('%.3e', pi), 'fin_act_vel', num2str(-pi));
    """
    stand_in = "1; function set_param(b, varargin), printf('%s\\n', varargin{:}); end\n"
    (tmp_path / "script.m").write_text(stand_in + script)
    given = run_tool(f"{OCTAVE} script.m", tmp_path).split()
    values = values_of(output_of("import", "-", stdin=script))
    assert len(values) == 7 and values == dict(zip(given[::2], map(float, given[1::2])))


def test_set_outranks_the_script_and_settles_a_doubt():
    script = "load gains.mat\nd2r = 1;\nwn_fin = 2*w; z_fin = 1; fin_max = 8*d2r; fin_min = 0;\n"
    script += "fin_maxrate = 1; fin_act_0 = 0;"
    options = ["--set", "w=5", "--set", "d2r=1/4"]
    result = admitctl("import", "-", *options, input=script, check=False)
    assert result.returncode == 1 and "stdin:1: fin_act_vel" in result.stderr
    values = values_of(output_of("import", "-", *options, "--set", "fin_act_vel=3", stdin=script))
    assert (values["wn_fin"], values["fin_max"], values["fin_act_vel"]) == (10, 2, 3)
