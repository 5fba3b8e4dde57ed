"""What the papers print, on their own data. A figure that is not here is not available to us."""

from forecast_cli.core.text import N_


def _pairs(text: str) -> dict[str, str]:
    """Return each keyword's printed figure, from text in which keywords and figures alternate."""
    return dict(zip(text.split()[::2], text.split()[1::2], strict=True))


SEEDS = {
    N_("food"): "杭州美食 杭州小吃",
    N_("lodging"): "杭州住宿 杭州酒店",
    N_("transport"): "杭州地铁 杭州游玩路线",
    N_("sights"): "杭州旅游 杭州景点",
}
"""Hangzhou, table 1."""

SPEARMAN = _pairs(
    """
    西溪国家湿地公园 0.773  咸亨酒店 0.777  浙江景点 0.779  西湖国宾馆 0.772  雷峰塔 0.776  杭州宋城 0.785
    河坊街 0.801  杭州小笼包 0.794  杭州千岛湖 0.786  杭州地铁线路图 0.797  杭州地图 0.770  杭州东站 0.814
    杭州旅游 0.755  杭州公交车 0.776  杭州海底世界 0.795  杭州乐园 0.795  杭州酒店价格 0.854  杭州酒店 0.786
    杭州地铁运营时间 0.789  杭帮菜 0.791  杭州 0.773  杭州茶文化 0.783  杭州特产 0.807  杭州西湖旅游 0.793
    杭州小吃街 0.772  杭州小吃 0.789
    """
)
"""Hangzhou, table 3."""

IMPORTANCE = _pairs(
    """
    杭州地铁线路图 0.074  西溪国家湿地公园 0.071  杭州东站 0.061  杭州宋城 0.060  杭州地铁运营时间 0.058
    杭帮菜 0.057  杭州特产 0.052  杭州小吃 0.039
    """
)
"""Hangzhou, table 4."""

Errors = dict[str, dict[str, str]]
"""Each measure of a paper's table, with the digits that it gives for each model. A tilde stands for its "about"."""

HANGZHOU_TEST: Errors = {"mape": {"arima-long": "11.70%", "bp": "10.68%", "lstm": "9.95%"}}
INBOUND_TEST: Errors = {
    "mape": {"elman": "2.19%", "bp": "6.31%", "arima": "8.24%"},
    "max_ape": {"elman": "2.928%", "bp": "7.94%", "arima": "10.50%"},
    "min_ape": {"elman": "1.492%", "bp": "4.68%", "arima": "6.26%"},
}
HEFEI_TEST: Errors = {"rmse": {}, "mape": {"emd-nar": "~7%"}}
HEFEI_TRAIN: Errors = {"rmse": {}, "mape": {"emd-nar": "~6.63%"}}
