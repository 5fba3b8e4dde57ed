"""From the bytes of a text file to text, and from delimited text to a grid."""

import csv
import io
import re
from functools import cache, partial

import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.files import as_unicode
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Grid, line_name, map_distinct, trim_cell, within
from forecast_cli.data.read.indents import ROWS, indents_in_text
from forecast_cli.data.read.words import CHINESE_HEADING


def decoded(file: str, content: bytes, encoding: str | None) -> str:
    """Return the text of a file in `encoding`, or else in UTF-8, UTF-16 or GBK."""
    # Counted in the bytes, since the text would take several times their memory.
    limits.enforce_shape(file, max(map(content.count, b"\n\r\t,;|")))
    try:
        text = content.decode(encoding) if encoding else _in_usual_encoding(file, content)
    except UnicodeError:
        raise refusal(
            "wrong_encoding",
            "{where} is not {encoding} text. Set `encoding` (such as big5 or cp1252), or save the "
            "file as UTF-8 CSV or .xlsx.",
            where=file,
            encoding=encoding,
        ) from None
    text = text.lstrip("\ufeff")
    if not text.strip():
        raise refusal("empty_file", "{file} is empty.", file=file)
    if re.match(r"(?i)\s*<(html|!doctype|table|\?xml|meta)", text):
        raise refusal(
            "markup", "{file} holds HTML or XML. Open it in Excel and save it as .xlsx or .csv.", file=file
        )
    return text


def _in_usual_encoding(file: str, content: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or GBK, or raise an error that asks for `encoding`."""
    match = as_unicode(content)
    if match is None or (match.encoding == "gb18030" and not match.bom and _is_garbled(str(match), file)):
        raise refusal(
            "unknown_encoding",
            "{where} is not UTF-8 or UTF-16, and does not read as Chinese in GBK. Save it as UTF-8 CSV or .xlsx, "
            "or set `encoding`: cp1252 (western Europe), big5, cp932 (Japan), cp949 (Korea) or gbk.",
            where=file,
        )
    return str(match)


def _is_garbled(text: str, file: str) -> bool:
    """Return whether text that was decoded as GBK is in truth in another encoding, most of which pass for it."""
    letters = "".join(re.findall(r"[^\W\x00-\x7f]|[\ue000-\uf8ff]", text[:100_000])[:5000])
    # Korean (CP949) and EUC-JP come out as common characters, but not as words.
    if letters and not CHINESE_HEADING.search(letters) and not {*letters} & {*file}:
        own = letters.encode("gb18030")
        is_korean = re.fullmatch("[가-힣]+", own.decode("euc_kr", "replace"))
        if is_korean or (
            max(own[::2]) < 0xD0 and re.search("[ぁ-ヺ者客数年月日]", own.decode("euc_jp", "replace"))
        ):
            return True
    rare = [letter for letter in letters if not b"\xb0" < letter.encode("gb2312", "ignore") < b"\xd8"]
    return 2 * len(rare) >= len(letters) > 0 or bool(re.search("[\ue000-\uf8ff]", letters))


def delimited_grid(file: str, text: str) -> Grid:
    """Return the cells of CSV or TSV text, in which titles and notes may be shorter than the table's rows."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    separator = _separator(text)
    if separator in ",，":
        # Some exports put a tab after each comma to keep Excel from converting the value.
        text, separator = text.replace(separator, ",").replace("\t", " "), ","
    content = text.encode("utf-8", "replace")
    try:
        width = _widest_row(content, separator)
        limits.enforce_shape(file, text.count("\n") + 1, width)
        frame = pd.read_csv(
            # The first line sets how many cells pandas expects.
            io.BytesIO((separator * width + "\n").encode() + content),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        row = re.search(r"starting at row (\d+)", str(error))
        raise refusal(
            "open_quote",
            '{place}: a quotation mark (") is never closed, or this is not a table.',
            place=within(file, line_name(int(row[1]) - 1)) if row else file,
        ) from None
    cells = map_distinct(frame.to_numpy()[:, :width].T, trim_cell, object).T[1:]
    return Grid(
        file, cells, file, "", separator, cache(partial(indents_in_text, text[: 100 * ROWS], separator))
    )


def _separator(text: str) -> str:
    """Return the character that parts the cells: the one that most lines with a digit have."""
    lines = [line for line in text[:200_000].splitlines()[:200] if re.search(r"\d", line)]
    # A tab at the edge of a cell between commas only keeps Excel from converting it.
    unquoted = [re.sub(r'"[^"]*"|(?<![^,])\t|\t(?=,|$)', "", line) for line in lines]
    # Commas come late in the order, since they also appear inside numbers.
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;,|，"}
    return next((mark for mark, count in counts.items() if count >= 0.8 * max(counts.values()) > 0), ",")


def _widest_row(content: bytes, separator: str) -> int:
    """Return the most cells that any row has."""
    if b'"' in content:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8")
        return max(map(len, csv.reader(text, delimiter=separator, skipinitialspace=True)))
    others = bytes({*range(256)} - {ord(separator), ord("\n")})
    return max(map(len, content.translate(None, others).split(b"\n"))) + 1
