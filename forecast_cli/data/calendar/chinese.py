"""Official holidays' names in simplified Chinese, for a report that keeps to one script."""

import gettext
from collections.abc import Sequence
from functools import cache
from importlib import resources

# The `holidays` package words other places' names in English only.
# fmt: off
_FROM_ENGLISH = {
    "New Year's Day": "元旦", "New Year Holidays": "新年假期", "Chinese New Year": "春节",
    "Lunar New Year": "春节", "Korean New Year": "春节", "Epiphany": "主显节", "Carnival": "狂欢节",
    "Maundy Thursday": "濯足节", "Good Friday": "耶稣受难日", "Easter Sunday": "复活节",
    "Easter Monday": "复活节星期一", "Labor Day": "劳动节", "Labour Day": "劳动节", "May Day": "五朔节",
    "Ascension Day": "耶稣升天节", "Whit Monday": "圣灵降临节星期一", "Pentecost Monday": "圣灵降临节星期一",
    "Assumption Day": "圣母升天节", "All Saints' Day": "诸圣节", "Christmas Eve": "平安夜",
    "Christmas Day": "圣诞节", "Boxing Day": "节礼日", "Second Day of Christmas": "圣诞节次日",
    "New Year's Eve": "跨年夜", "National Day": "国庆日", "Independence Day": "独立日",
    "Constitution Day": "宪法纪念日", "Memorial Day": "阵亡将士纪念日", "Veterans Day": "退伍军人节",
    "Thanksgiving Day": "感恩节", "Columbus Day": "哥伦布日",
    "Martin Luther King Jr. Day": "马丁·路德·金纪念日", "Washington's Birthday": "华盛顿诞辰日",
    "Juneteenth National Independence Day": "六月节", "Spring Bank Holiday": "春季银行假日",
    "Late Summer Bank Holiday": "夏季银行假日", "Coming of Age Day": "成人节",
    "Foundation Day": "建国纪念日", "Emperor's Birthday": "天皇诞辰", "Vernal Equinox Day": "春分",
    "Showa Day": "昭和日", "Greenery Day": "绿之日", "Children's Day": "儿童节", "Marine Day": "海之日",
    "Mountain Day": "山之日", "Obon": "盂兰盆节", "Respect for the Aged Day": "敬老日",
    "Autumnal Equinox Day": "秋分", "Sports Day": "体育日", "Culture Day": "文化日",
    "Labor Thanksgiving Day": "勤劳感谢日", "Independence Movement Day": "三一节",
    "Buddha's Birthday": "佛诞", "Liberation Day": "光复节", "Chuseok": "秋夕",
    "National Foundation Day": "开天节", "Hangul Day": "韩文日", "Songkran Festival": "宋干节",
    "Vesak Day": "卫塞节", "Eid al-Fitr": "开斋节", "Eid al-Adha": "宰牲节", "Deepavali": "屠妖节",
    "Diwali": "排灯节",
}
# fmt: on
_IN_TRADITIONAL = ("HK", "MO", "TW")


@cache
def _catalogue(country: str) -> gettext.NullTranslations:
    """Return the `holidays` package's translation of a country's names into simplified Chinese."""
    return gettext.translation(country, str(resources.files("holidays") / "locale"), ["zh_CN"])


def in_simplified(name: str, sources: Sequence[object]) -> str:
    """Return a holiday's name in simplified Chinese, or else as it is. `sources` are a config's `holidays`."""
    for country in {str(source).partition("-")[0] for source in sources}.intersection(_IN_TRADITIONAL):
        name = name and _catalogue(country).gettext(name)
    return _FROM_ENGLISH.get(name, name)
