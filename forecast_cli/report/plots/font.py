"""The font of the figures, and the form of it that a PDF can hold."""

import gc
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import noto_cjk_sans_otc
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from forecast_cli.report.page.font import SIMPLIFIED_CHINESE

FAMILY = "Noto Sans CJK SC"


@cache
def load_font() -> None:
    """Register the CJK font with matplotlib, once."""
    font_manager.fontManager.addfont(str(noto_cjk_sans_otc.FONT_PATH))


@contextmanager
def in_truetype(canvas: Figure) -> Iterator[None]:
    """Set the figure's text in a TrueType copy of its characters, which lasts until the block ends.

    The font has PostScript outlines. matplotlib embeds those as Type 3, which journals refuse, or labels them
    TrueType, which is an invalid PDF.
    """
    names = _source().getBestCmap()
    texts = [
        text for text in canvas.findobj(Text) if all(ord(c) in names for c in text.get_text() if c != "\n")
    ]
    # matplotlib measures a line by "lp".
    characters = {ord(c) for text in texts for c in text.get_text() + "lp" if c != "\n"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "font.ttf")
        path.write_bytes(_truetype({code: names[code] for code in sorted(characters)}))
        for text in texts:
            text.get_fontproperties().set_file(path)
        try:
            yield
        finally:
            # Windows deletes no open file, and matplotlib's cache and renderers hold this one open.
            font_manager._get_font.cache_clear()  # type: ignore[attr-defined]
            gc.collect()


@cache
def _source() -> Any:
    """Return the Simplified Chinese font of the collection, as fontTools reads it."""
    from fontTools.ttLib import TTFont

    return TTFont(noto_cjk_sans_otc.FONT_PATH, fontNumber=SIMPLIFIED_CHINESE, lazy=True)


def _truetype(names: dict[int, str]) -> bytes:
    """Return a TrueType font of these glyphs, which are named by their code points."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    source, glyphs = _source(), {}
    outlines = source.getGlyphSet()
    for name in [".notdef", *names.values()]:
        pen = TTGlyphPen(None)
        outlines[name].draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
        glyphs[name] = pen.glyph()
    builder, font, sizes = FontBuilder(source["head"].unitsPerEm), io.BytesIO(), source["OS/2"]
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: source["hmtx"][name] for name in glyphs})
    builder.setupHorizontalHeader(ascent=source["hhea"].ascent, descent=source["hhea"].descent)
    builder.setupNameTable({"familyName": FAMILY, "styleName": "Regular", "psName": "NotoSansCJKsc-Regular"})
    builder.setupOS2(sTypoAscender=sizes.sTypoAscender, sTypoDescender=sizes.sTypoDescender, fsType=0)
    builder.setupPost()
    builder.save(font)
    return font.getvalue()
