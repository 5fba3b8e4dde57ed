"""The Chinese characters of a page, as a font small enough to put inside it."""

import re

_CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]")
SIMPLIFIED_CHINESE = 2
"""Its place among the fonts of the collection."""


def cjk_subset(text: str) -> bytes:
    """Return a font of only the text's CJK characters, or no bytes if it has none.

    HarfBuzz makes this subset a hundred times as fast as fontTools.
    """
    if not (characters := set(_CJK.findall(text))):
        return b""
    import noto_cjk_sans_otc
    import uharfbuzz

    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(noto_cjk_sans_otc.FONT_PATH)), SIMPLIFIED_CHINESE)
    wanted, flags = uharfbuzz.SubsetInput(), uharfbuzz.SubsetFlags
    wanted.unicode_set.update(map(ord, characters))
    wanted.flags = flags.NO_HINTING | flags.DESUBROUTINIZE | flags.NO_LAYOUT_CLOSURE
    return uharfbuzz.subset(face, wanted).blob.data
