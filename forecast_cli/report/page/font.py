"""The Chinese characters of a page, as a font small enough to put inside it."""

import io
import re

_CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]")
SIMPLIFIED_CHINESE = 2
"""Its place among the fonts of the collection."""


def cjk_subset(text: str) -> bytes:
    """Empty if the text needs none."""
    if not (characters := set(_CJK.findall(text))):
        return b""
    import noto_cjk_sans_otc
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont

    options = Options(layout_features=[], hinting=False, desubroutinize=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "BASE", "VORG", "vhea", "vmtx"]
    subsetter, subset = Subsetter(options), io.BytesIO()
    subsetter.populate(text="".join(characters))
    with TTFont(
        noto_cjk_sans_otc.FONT_PATH, fontNumber=SIMPLIFIED_CHINESE, lazy=True, recalcBBoxes=False
    ) as font:
        subsetter.subset(font)
        font.save(subset)
    return subset.getvalue()
