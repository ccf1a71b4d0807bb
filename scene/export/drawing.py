"""A line drawing in the world's metres, and its text as SVG and as DXF."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from ...physics.arrays import Floats

PAPER = (420.0, 297.0)  # mm: A3
CAPITALS = 0.72  # of a font's size. DXF gives a text's height by its capitals.
DASHES = (2.0, 1.0)  # mm


class Pen(NamedTuple):
    color: str
    number: int  # the same colour in DXF
    width: float  # mm
    is_dashed: bool = False
    fill: str = "none"


PENS = {  # by layer, from the bottom up
    "BODY-ENVELOPE": Pen("#0b57d0", 5, 0.35, fill="#e1ecfc"),
    "END-POSITION": Pen("#188038", 3, 0.35, fill="#b7dfc1"),
    "TYRE-ENVELOPE": Pen("#d93025", 1, 0.25),
    "OUTLINES": Pen("#188038", 3, 0.18),
    "SCENERY-LOW": Pen("#777777", 8, 0.18),
    "SCENERY-OVERHEAD": Pen("#555555", 8, 0.18, is_dashed=True),
    "SCENERY-CUT": Pen("#000000", 7, 0.5),
    "CLEARANCES": Pen("#a100a1", 6, 0.25),
    "SHEET": Pen("#000000", 7, 0.25),
}


class Stroke(NamedTuple):
    layer: str
    lines: list[Floats]
    is_closed: bool = False
    like: str = ""  # another layer whose pen it takes, as a sample in the legend does


@dataclass
class Drawing:
    corner: Floats  # the place in the world of the paper's lower left corner
    mm: float  # metres of the world in a millimetre of paper
    shapes: list[Stroke] = field(default_factory=list)
    texts: list[tuple[str, Floats, str, float]] = field(default_factory=list)  # the last is the size in mm

    def at(self, places: ArrayLike) -> Floats:
        """From millimetres on the paper to the world."""
        return np.asarray(self.corner + np.multiply(places, self.mm))

    def write(self, layer: str, place: Floats, text: str, size: float) -> None:
        """A name may hold control characters, for which neither format has room."""
        self.texts.append((layer, place, re.sub("[\0-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text), size))

    def svg(self) -> str:
        """Its unit is a millimetre of paper. Each layer is a group."""
        width, height = PAPER
        root = Element(
            "svg", xmlns="http://www.w3.org/2000/svg", width=f"{width:g}mm", height=f"{height:g}mm"
        )
        root.attrib |= {"viewBox": f"0 0 {width:g} {height:g}", "font-family": "Arial, Helvetica, sans-serif"}
        SubElement(root, "rect", width="100%", height="100%", fill="white")
        groups = {layer: SubElement(root, "g", id=layer) for layer in PENS}

        def on_paper(points: Floats) -> list[list[float]]:
            return ((points - self.corner) / self.mm * (1, -1) + (0, height)).tolist()

        for layer, lines, is_closed, like in self.shapes:
            runs = (
                "M" + " L".join(f"{x:.3f},{y:.3f}" for x, y in on_paper(line)) + " Z" * is_closed
                for line in lines
            )
            pen = PENS[like or layer]
            style = {"stroke-width": f"{pen.width}", "stroke-linecap": "round", "fill-rule": "evenodd"}
            style |= {"stroke-dasharray": "{} {}".format(*DASHES)} if pen.is_dashed else {}
            SubElement(
                groups[layer],
                "path",
                style,
                d=" ".join(runs),
                stroke=pen.color,
                fill=pen.fill if is_closed else "none",
            )
        for layer, place, text, size in self.texts:
            ((x, y),), style = on_paper(place[None]), {"font-size": f"{size}", "fill": PENS[layer].color}
            style |= (
                {"stroke": "white", "stroke-width": "0.7", "paint-order": "stroke"}
                if layer == "CLEARANCES"
                else {}
            )
            SubElement(groups[layer], "text", style, x=f"{x:.2f}", y=f"{y:.2f}").text = text
        indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'

    def dxf(self) -> str:
        """Release 12, which every CAD program reads. It is at full size and in the world's metres."""

        def point(place: Floats) -> list[object]:
            return [10, f"{place[0]:.4f}", 20, f"{place[1]:.4f}", 30, 0.0]

        def style(pen: Pen) -> list[object]:
            return [62, pen.number, 6, "DASHED" if pen.is_dashed else "CONTINUOUS"]

        dash, gap = (each * self.mm for each in DASHES)
        tags: list[object] = [0, "SECTION", 2, "HEADER", 9, "$ACADVER", 1, "AC1009", 9, "$INSUNITS", 70, 6]
        tags += [9, "$EXTMIN", *point(self.corner), 9, "$EXTMAX", *point(self.at(PAPER)), 0, "ENDSEC"]
        tags += [0, "SECTION", 2, "TABLES", 0, "TABLE", 2, "LTYPE", 70, 2]
        tags += [0, "LTYPE", 2, "CONTINUOUS", 70, 0, 3, "Solid", 72, 65, 73, 0, 40, 0.0]
        tags += [
            0,
            "LTYPE",
            2,
            "DASHED",
            70,
            0,
            3,
            "Dashed",
            72,
            65,
            73,
            2,
            40,
            dash + gap,
            49,
            dash,
            49,
            -gap,
        ]
        tags += [0, "ENDTAB", 0, "TABLE", 2, "LAYER", 70, len(PENS)]
        for layer, pen in PENS.items():
            tags += [0, "LAYER", 2, layer, 70, 0, *style(pen)]
        tags += [0, "ENDTAB", 0, "ENDSEC", 0, "SECTION", 2, "ENTITIES"]
        for layer, lines, is_closed, like in self.shapes:
            for line in lines:
                tags += [0, "POLYLINE", 8, layer, 66, 1, *point(np.zeros(2)), 70, int(is_closed)]
                tags += style(PENS[like]) if like else []
                tags += [tag for place in line for tag in (0, "VERTEX", 8, layer, *point(place))]
                tags += [0, "SEQEND", 8, layer]
        for layer, place, text, size in self.texts:
            tags += [
                0,
                "TEXT",
                8,
                layer,
                *point(place),
                40,
                f"{size * CAPITALS * self.mm:.5f}",
                1,
                _escaped(text),
            ]
        return "".join(f"{tag}\n" for tag in [*tags, 0, "ENDSEC", 0, "EOF"])


def _escaped(text: str) -> str:
    """In DXF a caret, a backslash and two percent signs begin codes, and what is not ASCII needs one."""
    text = (text.replace("%", "%%%") if "%%" in text else text).replace("^", "^ ")
    units = np.frombuffer(text.encode("utf-16-le"), "<u2").tolist()
    return "".join(chr(unit) if unit < 127 and chr(unit) != "\\" else f"\\U+{unit:04X}" for unit in units)
