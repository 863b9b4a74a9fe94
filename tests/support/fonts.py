"""Fonts for tests of figures, which must not depend on those that the machine has."""

from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import matplotlib as mpl
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager

from fusionmetrics.reports.figures import lettering


@contextmanager
def only_matplotlibs_fonts():
    own = [f for f in fontManager.ttflist if Path(f.fname).is_relative_to(mpl.get_data_path())]
    with patch.object(fontManager, "ttflist", own):
        _forget_fonts()
        try:
            yield
        finally:
            _forget_fonts()


def font_with(characters, path):
    """Write a font that draws each of these characters as a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, characters), "triangle"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return path


def _forget_fonts():
    lettering._family_with.cache_clear()
    lettering._advance.cache_clear()
