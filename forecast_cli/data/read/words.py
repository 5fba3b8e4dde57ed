"""What the parts of a date are called: months, eras, and the marks that publishers put beside them."""

import re
import unicodedata
from itertools import count

_NAMES = (
    "一 二 三 四 五 六 七 八 九 十 十一 十二",
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari marts april maj juni juli augusti september oktober november december",
    "januari februari maret april mei juni juli agustus september oktober november desember",
    "januari februari mac april mei jun julai ogos september oktober november disember",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień",
    "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
    "január február március április május június július augusztus szeptember október november december",
    "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม",
    "ม.ค ก.พ มี.ค เม.ย พ.ค มิ.ย ก.ค ส.ค ก.ย ต.ค พ.ย ธ.ค",
)
_IN_FULL = (
    "tammikuu helmikuu maaliskuu huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu marraskuu joulukuu",
    "leden únor březen duben květen červen červenec srpen září říjen listopad prosinec",
)
"""Their first letters would pass for other months."""
MONTH_NUMBERS = {"jänner": 1, "jän": 1, "mrz": 3, "mrt": 3, "setiembre": 9} | {
    spelt[:length]: number
    for names in _NAMES + _IN_FULL
    for number, name in enumerate(names.split(), 1)
    for spelt in (
        name,
        name.replace("ı", "i"),
        re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name)),
    )
    # Thai has abbreviations of its own, and juin and juillet begin alike.
    for length in (
        (None,) if name >= "ก" or names in _IN_FULL else (4, None) if name[:3] == "jui" else (3, 4, None)
    )
}

ROMAN = dict(zip(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"), count(1)))

ERAS = {"roc": 1911, "reiwa": 2018, "heisei": 1988, "showa": 1925}
"""What to add to a year of each."""
_ERA_WORDS = {"民國": "roc", "民国": "roc", "令和": "reiwa", "平成": "heisei", "昭和": "showa"}
_ERA_LETTERS = {"r": "reiwa", "h": "heisei", "s": "showa"}
_ERA_YEAR = re.compile(
    rf"(?:中[華华])?(?P<word>{'|'.join(_ERA_WORDS)}) ?(?P<year>\d{{1,3}}|元)(?!\d)"
    r"|(?P<letter>[rhs])(?P<short>\d\d?|元)(?=年|[./]\d)"
    r"|(?P<roc>1[0-4]\d)(?= ?年|/\d|[-.]\d\d?[-.]\d|m\d\d$|(?:0\d|1[0-2])[0-3]\d$)"
)
_JAPANESE = re.compile(r"[ぁ-ヺ]|令和|平成|日付|曜日|入込|観光|宿泊|来場|利用者|乗降|乗車")
_MARK = re.compile(
    r"(?: ?\[[^\]]{1,12}\]| ?[*†‡※]{1,3}\d?| [prebf]\)?|(?<=\d)[pr]\)?|"
    r" ?\((?:[a-z]|\d\d?|rev\w*|pro\w*|prel\w*|est\w*|[速確确][報报]値?|暫定値?|推計値?|初步|修[订訂]|注\d?)\)){1,2}$"
)
_TWO_WORDS = re.compile(r"([^\W\d]{3,}) ?[-–/] ?([^\W\d]{3,})")
_SUMMARY = re.compile(
    r".*(合 *计|总 *计|小 *计|累计|[合總小年累]計|汇总|总和|全年|半年|平均|均值|同比|环比|"
    r"前年|伸び?率|構成比|増減|增[减減长長]|합계|총계|소계|증감|%).*|[計计계]|年間|h[12]|"
    r".*\b(total|subtotal|sum|average|avg|mean|annual|ytd|yoy|vs|growth|change|gesamt|insgesamt|summe|totale|toplam)\b.*"
)


def is_summary(text: str) -> bool:
    """Whether a folded heading is that of a total, an average or a change."""
    return bool(_SUMMARY.fullmatch(text))


def is_japanese(text: str) -> bool:
    """By its kana, by words of its statistics, or by characters that neither kind of Chinese has together."""
    han = "".join(re.findall("[一-鿿]", text))
    fits = [name for name in ("cp932", "gb2312", "big5") if len(han.encode(name, "ignore")) == 2 * len(han)]
    return bool(_JAPANESE.search(text)) or fits == ["cp932"]


def era_of(text: str) -> str | None:
    """The era of a date that begins with its year, as 令和3年1月, R3.1.5 and 110年1月 do."""
    if not (found := _ERA_YEAR.match(text)):
        return None
    return "roc" if found["roc"] else _ERA_WORDS.get(found["word"]) or _ERA_LETTERS.get(found["letter"])


def plain_date_text(text: str) -> str:
    """A folded date or year without its revision mark, and with the year of an era as a western one."""
    text = _MARK.sub("", text).replace("년", "年").replace("월", "月").replace("일", "日")
    if (words := _TWO_WORDS.search(text)) and MONTH_NUMBERS.get(words[1]) == MONTH_NUMBERS.get(words[2], 0):
        text = text.replace(words[0], words[1])  # In two languages.
    if era := era_of(text):
        found = _ERA_YEAR.match(text)
        assert found
        year = (found["year"] or found["short"] or found["roc"]).replace("元", "1")
        return f"{ERAS[era] + int(year)}{text[found.end() :]}"
    return text


def gregorian_year(year: int) -> int:
    """Thailand counts from 543 BC."""
    return year - 543 if 2500 <= year < 2643 else year
