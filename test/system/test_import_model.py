"""admitctl import on Simulink models, which the tests write themselves."""

import math
import struct

import pytest
import yaml

from harness import admitctl
from simulink_models import (LAYOUTS, LINEAR, OLDER, reference, subsystem, write_archive,
                             write_model, xml_parts)

every_layout = pytest.mark.parametrize("layout", LAYOUTS)
both_syntaxes = pytest.mark.parametrize("layout", ["slx", "mdl"])
DEFAULTS = {
    "naturalFrequency": 150, "dampingRatio": 0.7, "maxDeflection": 20 * math.pi / 180,
    "minDeflection": -20 * math.pi / 180, "rateLimit": 500 * math.pi / 180,
    "initialPosition": 0, "initialVelocity": 0,
}


def imported(*arguments):
    return yaml.safe_load(admitctl("import", *arguments).stdout)


def frequency(*arguments):
    return imported(*arguments)["actuator"]["naturalFrequency"]


def refusal(*arguments, status=1):
    result = admitctl("import", *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    return result.stderr


def write_script(folder, text):
    (folder / "values.m").write_text(text)
    return folder / "values.m"


def check_axes(folder, axes):
    (folder / "axes.yaml").write_text(f"version: 1\nperiod: 1ms\naxes:\n{axes}")
    admitctl("check", folder / "axes.yaml")


@every_layout
def test_an_actuator_in_a_subsystem_gives_its_section(layout, tmp_path):
    fin = reference("Fin", wn_fin="2*pi*servo.hertz", z_fin="0.5", fin_max="limit",
                    fin_min="-limit", fin_maxrate="Inf", fin_act_0="0.125", fin_act_vel="-1/4")
    model = write_model(tmp_path, layout, reference("Other", "simulink/Sources/Ramp", wn_fin="1"),
                        subsystem("Airframe", subsystem("Empty"), subsystem("Tail", fin)))
    script = write_script(tmp_path, "servo.hertz = 24; d2r = 1; limit = 30*d2r;")
    result = admitctl("import", model, script, "--set", "d2r=pi/180")
    assert yaml.safe_load(result.stdout)["actuator"] == {
        "naturalFrequency": 2 * math.pi * 24, "dampingRatio": 0.5,
        "maxDeflection": 30 * (math.pi / 180), "minDeflection": -30 * (math.pi / 180),
        "rateLimit": math.inf, "initialPosition": 0.125, "initialVelocity": -0.25,
    }
    assert "Airframe/Tail/Fin\n" in result.stdout and result.stderr == ""
    check_axes(tmp_path, "  - name: x\n" + result.stdout)


@both_syntaxes
def test_the_older_block_and_what_is_left_out(layout, tmp_path):
    model = write_model(tmp_path, layout, reference("Fin", OLDER, fin_maxrate="1e20"))
    result = admitctl("import", model, "--set", "wn_fin=3")
    assert yaml.safe_load(result.stdout)["actuator"] == {**DEFAULTS, "rateLimit": math.inf}
    assert "wn_fin is not set, so it has the block's default, 150" in result.stderr
    assert "--set wn_fin changes nothing" in result.stderr


@every_layout
def test_several_become_axes_and_their_names_stay_text(layout, tmp_path):
    names = ["Fin\n  - name: evil", "a\u2028b: 1\x85c: 2", 'Höhe "#1" <&> \\', "舵", "null", "null"]
    blocks = [reference(name, wn_fin=index + 1) for index, name in enumerate(names)]
    text = admitctl("import", write_model(tmp_path, layout, *blocks)).stdout
    axes = yaml.safe_load(text)
    assert [axis["actuator"] for axis in axes] == [
        {**DEFAULTS, "naturalFrequency": index + 1} for index in range(len(names))]
    assert all(set(axis) == {"name", "actuator"} for axis in axes)
    assert ": Fin - name: evil\n" in text and f": {names[2]}\n" in text
    check_axes(tmp_path, text)


@both_syntaxes
def test_block_picks_one(layout, tmp_path):
    model = write_model(
        tmp_path, layout, reference("Fin", wn_fin=1),
        subsystem("Left\nwing", reference("Fin", wn_fin=2), reference("Flap", wn_fin=3)),
        subsystem("In/out", reference("Flap", wn_fin=4), reference("Tab", wn_fin=5),
                  reference("Unknown", wn_fin="w")))
    wanted = {"Fin": 1, "plant/Fin": 1, "Left wing/Fin": 2, "Left\nwing/Flap": 3,
              "In//out/Flap": 4, "Tab": 5}
    assert {path: frequency(model, "--block", path) for path in wanted} == wanted
    assert "fits more than one" in refusal(model, "--block", "Flap")
    assert "\n  Left wing/Flap\n" in refusal(model, "--block", "lap")
    assert "--block picks one" in refusal(model)


@both_syntaxes
def test_commented_and_linear_blocks_are_passed_over(layout, tmp_path):
    idle = [reference("Old", commented="on", wn_fin=1), reference("Plain", LINEAR, wn_fin=2),
            subsystem("Trial", reference("Fin", wn_fin=3), commented="through")]
    message = refusal(write_model(tmp_path, layout, *idle))
    assert "no Nonlinear Second-Order Actuator" in message
    assert "Trial/Fin: it is commented out" in message and "Plain: it is passed over" in message
    model = write_model(tmp_path, layout, *idle, reference("Fin", wn_fin=4))
    assert frequency(model) == frequency(model, "--block", "Fin") == 4
    assert frequency(model, "--block", "Trial/Fin") == 3


@both_syntaxes
@pytest.mark.parametrize("inner, outer, result", [
    ({"mask": [("w", "edit", "2*w")]}, {}, 20),
    ({"mask": [("w", "edit", "w + 1")]}, {"mask": [("w", "edit", "3*w")]}, 31),
    ({"mask": [("k", "edit", "4"), ("w", "edit", "k")]}, {}, 7),
    ({}, {"mask": [("hertz", "edit", "5")], "code": "c = 2;\nw = c*hertz + w;"}, 20),
    ({"mask": [("unused", "edit", "what")]}, {}, 10),
    ({"mask": [("wn_fin", "promote", "33", "Fin/wn_fin")]}, {}, 33),
    ({"mask": [("w", "edit", "1")]}, {"mask": [("v", "promote", "44", "Inner/w")]}, 44),
    ({"mask": [("w", "popup", "100")]}, {}, "w, the mask of Outer/Inner: it is not typed"),
    ({"code": "if fast, w = 2; end"}, {}, "w, line 1 of the mask of Outer/Inner"),
    ({}, {"code": "\nload gains"}, "w, line 2 of the mask of Outer"),
    ({}, {"code": "set_param([gcb '/Inner/Fin'], 'wn_fin', '2')"}, "line 1 of the mask of Outer"),
])
def test_masks_hide_the_base_workspace(layout, inner, outer, result, tmp_path):
    fin = reference("Fin", wn_fin="w")
    model = write_model(tmp_path, layout, subsystem("Outer", subsystem("Inner", fin, **inner),
                                                    **outer))
    script = write_script(tmp_path, "w = 10; k = 7;")
    if isinstance(result, str):
        assert result in refusal(model, script)
    else:
        assert frequency(model, script) == result


def test_set_does_not_replace_a_mask_s_arithmetic(tmp_path):
    servo = subsystem("Servo", reference("Fin", wn_fin="w"), mask=[("w", "edit", "w*k")])
    model = write_model(tmp_path, "slx", servo)
    assert "--set k=VALUE" in refusal(model, "--set", "w=10")
    assert frequency(model, "--set", "w=10", "--set", "k=3") == 30


def test_the_older_mask_on_one_line(tmp_path):
    model = tmp_path / "plant.mdl"
    model.write_text(
        'Model { System { Block { BlockType SubSystem Name "Servo" MaskVariables "n=@1;w=@2;z=@3;"'
        ' MaskStyleString "popup(1,5|2),edit,popup(0.5|1)" MaskValueString "2|4*5|1" System {'
        ' Block { BlockType Reference Name "Fin" wn_fin "w" z_fin "z"'
        ' SourceBlock "aerolibactuator/Nonlinear Second-" "Order Actuator" } } } } }')
    assert "z, the mask of Servo: it is not typed" in refusal(model)
    assert imported(model, "--set", "z=0.25", "--set", "w=1")["actuator"] == {
        **DEFAULTS, "naturalFrequency": 20, "dampingRatio": 0.25}


@both_syntaxes
def test_each_unknown_variable_is_named_with_the_way_to_give_it(layout, tmp_path):
    model = write_model(tmp_path, layout, reference("Fin", wn_fin="w", z_fin="2*p.z"),
                        InitFcn="load gains.mat")
    message = refusal(model)
    assert "--set w=VALUE" in message and "--set p.z=VALUE" in message
    assert ".mat file is not read" in message and "InitFcn is not read" in message
    assert "a .mat file is not read" in refusal(model, tmp_path / "gains.mat")
    script = write_script(tmp_path, "p.z = 1;\nw = tuned(1);")
    assert f"w, line 2 of {script}: tuned is not" in refusal(model, script)
    assert frequency(model, script, "--set", "w=1", "--set", "w = 2*w") == 2
    script = write_script(tmp_path, "p.z = 1; w = 2;\nset_param('plant/Fin', 'wn_fin', '3')")
    assert f"{script}:2: this may change a block" in refusal(model, script)


def test_a_block_s_callback_and_a_stored_workspace_are_named_as_unread(tmp_path):
    parts = xml_parts([subsystem("Servo", reference("Fin", wn_fin="w"))])
    root = "simulink/systems/system_root.xml"
    parts[root] = parts[root].replace("<System Ref", '<P Name="InitFcn">w = 2;</P><System Ref')
    parts["simulink/modelWorkspace.mxarray"] = "data"
    notes = admitctl("import", write_archive(tmp_path / "plant.slx", parts), "--set", "w=1").stderr
    assert "Servo's InitFcn is not read" in notes and "model's ModelWorkspace is not read" in notes


@pytest.mark.parametrize("values, message", [
    ({"wn_fin": "[1 2]"}, "Fin: wn_fin cannot be worked out"),
    ({"z_fin": ""}, "Fin: z_fin cannot be worked out"),
    ({"wn_fin": "Inf"}, "Fin: wn_fin: 'inf' is not finite"),
    ({"fin_min": "1"}, "Fin: fin_min (1) must be below fin_max"),
])
def test_a_bad_value_names_its_block(values, message, tmp_path):
    assert message in refusal(write_model(tmp_path, "slx", reference("Fin", **values)))


@pytest.mark.parametrize("arguments, message", [
    (["a.m", "a.slx"], "the first is an .slx or .mdl model"),
    (["a.m", "--block", "Fin"], "--block needs"),
    (["a.slx", "--set", "w"], "NAME=VALUE"),
    (["a.slx", "--set", "w=1,5"], "the decimal mark is a point"),
])
def test_wrong_usage(arguments, message):
    assert message in refusal(*arguments, status=2)


@every_layout
def test_a_file_that_is_cut_short_gives_no_values(layout, tmp_path):
    model = write_model(tmp_path, layout, subsystem("Tail", reference("Fin", wn_fin=1)))
    whole = model.read_bytes()
    for tenths in range(10):
        model.write_bytes(whole[:len(whole) * tenths // 11])
        assert f"{model}:" in refusal(model)


@pytest.mark.parametrize("part, text, message", [
    ("system_root_0", None, "system_root_0 is missing"),
    ("system_root_0", '<System><Block><System Ref="system_root"/></Block></System>', "used twice"),
    ("system_root_0", "<System>\n<Block>", "system_root_0.xml, line 2"),
    ("system_root_0", '<!DOCTYPE a [<!ENTITY b "c">]><System/>', "DOCTYPE"),
    ("system_root_0", "<System>" * 1000, "nested more than 200"),
    ("system_root_0", '<System a="' + "b" * (9 << 20), "longer than the limit"),
], ids=["missing", "circle", "unclosed", "entities", "deep", "long-tag"])
def test_a_damaged_archive_names_the_cause(part, text, message, tmp_path):
    parts = xml_parts([subsystem("Tail", reference("Fin"))])
    del parts[f"simulink/systems/{part}.xml"]
    if text:
        parts[f"simulink/systems/{part}.xml"] = text
    assert message in refusal(write_archive(tmp_path / "plant.slx", parts))


@pytest.mark.parametrize("stated, message", [
    (257 << 20, "expands past the limit of 256 MiB"),
    (100, "expands past the size that the archive states"),
])
def test_an_archive_is_held_to_its_stated_size(stated, message, tmp_path):
    parts = {"simulink/blockdiagram.xml": "<Model>" + " " * (1 << 20) + "</Model>"}
    model = write_archive(tmp_path / "plant.slx", parts)
    content = bytearray(model.read_bytes())
    for offset in (22, content.rindex(b"PK\1\2") + 24):
        struct.pack_into("<I", content, offset, stated)
    model.write_bytes(content)
    assert message in refusal(model)


def test_a_text_model_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "plant.mdl").open("w") as file:
        file.truncate(257 << 20)
    assert "limit of 256 MiB" in refusal(tmp_path / "plant.mdl")
