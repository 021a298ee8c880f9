"""Writes small Simulink models in each of the file layouts."""

import zipfile
from xml.sax.saxutils import escape, quoteattr

NONLINEAR = "aerolibactuator/Nonlinear\nSecond-Order\nActuator"
OLDER = "aerolibactuator/Second Order\nNonlinear Actuator"
LINEAR = "aerolibactuator/Linear Second-Order Actuator"
LAYOUTS = ["slx", "stored-slx", "older-slx", "mdl", "package-mdl"]
DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'


def reference(name, source=NONLINEAR, commented="off", **values):
    return {"name": name, "source": source, "commented": commented, "values": values}


def subsystem(name, *blocks, commented="off", mask=(), code=""):
    """A mask's parameter is (name, type, value, promoted paths...)."""
    return {"name": name, "blocks": blocks, "commented": commented, "mask": mask, "code": code}


def xml_values(values):
    return "".join(f'<P Name="{key}">{escape(str(text))}</P>\n' for key, text in values.items())


def xml_mask(block):
    text = f"<Initialization>{escape(block['code'])}</Initialization>"
    for name, kind, value, *targets in block["mask"]:
        options = "".join(f"<Option>{escape(target)}</Option>" for target in targets)
        text += (f'<MaskParameter Name="{name}" Type="{kind}"><TypeOptions>{options}</TypeOptions>'
                 f"<Prompt>p</Prompt><Value>{escape(value)}</Value></MaskParameter>\n")
    return f"<Mask>{text}</Mask>\n" if block["mask"] or block["code"] else ""


def xml_system(blocks, parts=None, name="system_root"):
    """With `parts`, the system is put there, and a reference to it is returned."""
    text = ""
    for index, block in enumerate(blocks):
        if "blocks" in block:
            kind = "SubSystem"
            body = xml_mask(block) + xml_system(block["blocks"], parts, f"{name}_{index}")
        else:
            kind = "Reference"
            body = xml_values({"SourceBlock": block["source"]})
            body += f"<InstanceData>{xml_values(block['values'])}</InstanceData>"
        text += (f'<Block BlockType="{kind}" Name={quoteattr(block["name"])} SID="{index}">\n'
                 f"{xml_values({'Position': '[1, 2]', 'Commented': block['commented']})}{body}"
                 "</Block>\n")
    text = f"<System>\n{text}<Line>{xml_values({'Name': 'wn_fin'})}</Line></System>\n"
    if parts is None:
        return text
    parts[f"simulink/systems/{name}.xml"] = DECLARATION + text
    return f'<System Ref="{name}"/>'


def xml_parts(blocks, split=True, **settings):
    parts = {"[Content_Types].xml": DECLARATION + "<Types/>"}
    system = xml_system(blocks, parts if split else None)
    parts["simulink/blockdiagram.xml"] = (
        f'{DECLARATION}<ModelInformation Version="1.0"><Model>{xml_values(settings)}{system}'
        "</Model></ModelInformation>\n")
    return parts


def mdl_values(values):
    def pieces(text):
        for start in range(0, len(text) or 1, 20):
            piece = text[start:start + 20]
            yield '"' + piece.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"\n'

    return "".join(f"{key}\t" + "".join(pieces(str(text))) for key, text in values.items())


def mdl_mask(block):
    text = ""
    for name, kind, value, *targets in block["mask"]:
        cells = "".join(mdl_values({"Cell": target}) for target in targets)
        text += (f"Object {{\n{mdl_values({'Type': kind, 'Name': name, 'Value': value})}"
                 f'Array {{\nType "Cell"\n{cells}PropName "TypeOptions"\n}}\n}}\n')
    controls = "".join(f'Object {{\nName "{name}"\n}}\n' for name, *_ in block["mask"])
    return (f'Object {{\n$PropName "MaskObject"\n$ClassName "Simulink.Mask"\n'
            f"{mdl_values({'Initialization': block['code']})}"
            f'Array {{\nType "Simulink.MaskParameter"\n{text}}}\n'
            f'Array {{\nType "Simulink.dialog.Control"\n{controls}}}\n}}\n')


def mdl_system(blocks):
    text = ""
    for block in blocks:
        if "blocks" in block:
            body = "BlockType SubSystem\n" + mdl_mask(block) + mdl_system(block["blocks"])
        else:
            body = "BlockType Reference\n"
            body += mdl_values({"SourceBlock": block["source"], **block["values"]})
        text += (f"Block {{\n{mdl_values({'Name': block['name']})}Position [1, 2; 3, 4]\n"
                 f"Commented {block['commented']}\n{body}}}\n")
    return f'System {{\n{text}Line {{\nName "}}"\n}}\n}}\n'


def write_archive(path, parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def write_model(folder, layout, *blocks, **settings):
    path = folder / f"plant.{layout[-3:]}"
    parts = xml_parts(blocks, layout != "older-slx", **settings)
    if layout == "mdl":
        path.write_text(f"Model {{\n{mdl_values(settings)}{mdl_system(blocks)}}}\n"
                        "# Finite State Machines\nStateflow {\n}\n")
    elif layout == "package-mdl":
        path.write_text(
            "# MathWorks OPC Text Package\nModel {\n  Version  24.1\n}\n"
            "__MWOPC_PACKAGE_BEGIN__ R2024a\n"
            "__MWOPC_PART_BEGIN__ /metadata/thumbnail.png BASE64\niVBORw0KGgo=\n"
            + "".join(f"__MWOPC_PART_BEGIN__ /{name}\n{text}\n" for name, text in parts.items())
            + "__MWOPC_PACKAGE_END__\n")
    else:
        write_archive(path, parts,
                      zipfile.ZIP_STORED if layout == "stored-slx" else zipfile.ZIP_DEFLATED)
    return path
