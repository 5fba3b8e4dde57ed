from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_cli.config.datasets import each_dataset
from forecast_cli.config.document import MAX_BYTES, Document
from forecast_cli.config.dump import as_yaml, resolved
from forecast_cli.config.lineup import lineup
from forecast_cli.config.load import default_config, load_config
from forecast_cli.config.sweep import grid
from forecast_cli.core import bundled
from forecast_cli.core.errors import InputError

START = "dataset:\n  path: park.csv\n"
SHIPPED = sorted((bundled.root() / "configs").glob("*.yaml"))


@pytest.fixture
def loaded(tmp_path):
    def load(text, *overrides):
        (tmp_path / "park.yaml").write_text(START + text, encoding="utf-8")
        return load_config(tmp_path / "park.yaml", overrides)

    return load


def test_a_config_needs_only_its_data(loaded, tmp_path):
    config = loaded("")
    assert (config.name, config.model.type, config.split.horizon) == ("park", "auto", 1)
    assert config.dataset.path == tmp_path / "park.csv"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("modle: ets", "line 3: modle: unknown key; the nearest is `model`"),
        ("model:\n  type: lstm\n  hiden: 3", "line 5: model.hiden: unknown key; the nearest is `hidden`"),
        ("model: lsmt", "line 3: model: unknown type `lsmt`; the nearest is `lstm`"),
        ("model: {hidden: 3}", "line 3: model: add `type:`"),
        ("compare:\n  - ets\n  - {type: bp, lags: 0}", "line 5: compare.1.lags: should be greater"),
        ("keywords:\n  - type: spearman\n    threshold: high", "line 5: keywords.0.threshold: should be a"),
        ("keywords: [demand_graph]", "line 3: keywords.0.path: this key is required"),
        ("seed: 1\nseed: 2", "line 4: `seed` is repeated (first at"),
        ("split: {horizon: 2.5}", "line 3: split.horizon: should be a valid integer"),
        ("split: {horizon:7}", "line 3: split.horizon:7: unknown key; the nearest is `horizon`"),
        ("split: {test: 1:4}", "write 9:1 or 0.1"),
        ("split: {test: 70:15:15}", "give only the test share"),
        ("split: {test: 0}", "line 3: split.test: write a fraction"),
        ("model: {type: nar, lags: 1:4}", "write one number, as in 4"),
        ("model: {type: elm, tune: {hiden: [1]}}", "line 3: model: tune: elm has no option `hiden`"),
        ("model: {type: elm, tune: {hidden: [3, x]}}", "tune: 'x' will not do"),
        ("model: {type: lstm, learning_rate: .nan}", "line 3: model.learning_rate"),
        ("  holidays: XX", "line 3: dataset.holidays"),
        ("  holidays: China", "not a code such as CN"),
        ("look_ahead: [everything]", "line 3: look_ahead.0"),
        (
            "split:\n\ttest: 3",
            "line 4: found character '\\t' that cannot start any token. Indent with spaces",
        ),
        ("seed：1\nrepeats: 2", "line 3: could not find expected ':'. Use an ASCII colon"),
        ('name: "C:\\data\\x"', "Write a path with /"),
        ("  search: *.xlsx", "Put quotes around"),
        ("model: elm\ncompare: [{type: elm, hidden: 3}]", "line 4: two models are called `elm`"),
    ],
)
def test_an_error_names_the_file_line_and_key(loaded, text, told):
    with pytest.raises(InputError, match=r"park\.yaml, line") as error:
        loaded(text)
    assert told in str(error.value)


def test_values_that_yaml_would_misread_are_taken_as_typed(loaded):
    config = loaded(
        "  holidays: NO\n  target: 2019\n  known: [on, 010]\n  end: 2019.10\n"
        "model: {type: lstm, learning_rate: 1e-3}\nsplit: {test: 9:1}"
    )
    dataset = config.dataset
    assert (dataset.holidays, dataset.target, dataset.known) == (["NO"], "2019", ["on", "010"])
    assert (dataset.end, config.model.learning_rate, config.split.test) == ("2019.10", 0.001, 0.1)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("0.25", 0.25), ("25%", 0.25), ("3：1", 0.25), ("28", 28), ("2019.10", "2019.10"), ("201910", "201910")],
)
def test_the_test_span_is_a_share_a_count_or_a_date(loaded, typed, meant):
    assert loaded(f"split:\n  test: {typed}").split.test == meant


def test_a_key_with_nothing_under_it_takes_its_default(loaded):
    assert loaded("keywords:\n#  - spearman\nsplit:\nmodel:\ncompare:\n") == loaded("")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = "dataset:\r\n  path: 数据\\游客.csv\r\n  target: 游客量\r\n"
    (tmp_path / "a.yaml").write_bytes(text.encode(encoding))
    dataset = load_config(tmp_path / "a.yaml").dataset
    assert (dataset.path, dataset.target) == (tmp_path / "数据" / "游客.csv", "游客量")


def test_set_reaches_short_forms_lists_and_new_sections(loaded):
    config = loaded(
        "model: lstm\ncompare: [bp, arima]",
        *("model.hidden=32", "compare.1.order=[1, 1, 0]", "split.test=9:1", "dataset.where.方向=入境"),
    )
    assert (config.model.type, config.model.hidden, config.split.test) == ("lstm", 32, 0.1)
    assert (config.compare[1].order, config.dataset.where) == ((1, 1, 0), {"方向": ["入境"]})


def test_set_adds_to_a_list_at_its_next_position(loaded):
    config = loaded("compare: [bp]", "compare.1=ets", "compare.2.type=theta")
    assert [model.type for model in config.compare] == ["bp", "ets", "theta"]


@pytest.mark.parametrize(
    ("override", "told"),
    [
        ("model.hiden=3", "the nearest is `hidden`"),
        ("model.hidden=many", "valid integer"),
        ("compare.5.lags=3", "position below 1"),
        ("compare=[bp", "Check indents"),
        ("seed", "write key=value"),
    ],
)
def test_a_wrong_override_is_blamed_and_not_the_file(loaded, override, told):
    with pytest.raises(InputError, match=told) as error:
        loaded("model: lstm\ncompare: [bp]", override)
    assert str(error.value).startswith(f"--set {override}:")


def test_anchors_and_merge_keys_work(loaded):
    config = loaded("model: &net {type: elm, hidden: 9}\ncompare:\n  - {<<: *net, name: short, lags: 2}")
    assert (config.compare[0].hidden, config.compare[0].lags) == (9, 2)


def test_a_config_never_runs_code(loaded, tmp_path):
    made = tmp_path / "made"
    with pytest.raises(InputError, match="line 3: YAML tags"):
        loaded(f"name: !!python/object/apply:os.mkdir ['{made}']")
    assert not made.exists()


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        "name: &self [*self]",
        "name: " + "[" * 600 + "]" * 600,
        "#" * MAX_BYTES,
    ],
    ids=["aliases", "a cycle", "nesting", "size"],
)
def test_a_config_past_a_limit_is_refused(loaded, text):
    with pytest.raises(InputError, match=r"past the limit|at most 256 KB|recursion"):
        loaded(text)


@given(st.text(alphabet="abc019:-[]{},&*!#'\" \n\t：%@<|>?", max_size=30))
def test_any_text_gives_a_config_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(f"{START}split: {text}", encoding="utf-8")
    try:
        assert load_config(path).split.horizon >= 1
    except InputError as error:
        assert "any.yaml" in str(error)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_saved_config_means_the_same_from_another_folder(path, tmp_path):
    original = next(iter(each_dataset(Document.read(path)).values()), None) or load_config(path)
    (tmp_path / "config.yaml").write_text(as_yaml(resolved(original)), encoding="utf-8")
    saved = load_config(tmp_path / "config.yaml")
    assert saved.model_dump() == original.model_dump()
    assert as_yaml(resolved(saved)) == as_yaml(resolved(original))

    def settled(config):
        return [(entry.name, repr(entry.stages), repr(entry.decomposition)) for entry in lineup(config, True)]

    assert settled(saved) == settled(original)


def test_rivals_share_the_keywords_but_not_the_decomposition(loaded):
    config = loaded(
        "keywords: spearman\ndecomposition: eemd\nmodel: lstm\nrepeats: 3\n"
        "compare: [elm, ets, {type: bp, decomposition: emd, keywords: none}]"
    )
    found = [(e.name, e.stages and e.stages[0].type, e.repeats) for e in lineup(config, has_keywords=True)]
    assert found == [
        ("eemd-lstm", "spearman", 3),
        ("elm", "spearman", 3),
        ("ets", None, 1),
        ("emd-bp", None, 3),
        ("eemd-lstm-no-keywords", None, 3),
        ("seasonal_naive", None, 1),
    ]


def test_a_rival_that_becomes_the_main_model_runs_once(loaded):
    config = loaded("model: lstm\ncompare: [seasonal_naive, ets]", "model=ets")
    assert [entry.name for entry in lineup(config, has_keywords=False)] == ["ets", "seasonal_naive"]


def test_a_sweep_is_every_combination(loaded, tmp_path):
    loaded("model: elm\nsweep:\n  model.hidden: [4, 8]\n  decomposition: [none, emd]")
    points = grid(Document.read(tmp_path / "park.yaml"))
    found = [(point.model.hidden, point.decomposition and point.decomposition.type) for point in points]
    assert found == [(4, None), (4, "emd"), (8, None), (8, "emd")]
    assert not any(point.sweep for point in points)


def test_the_default_config_is_forecast_yaml_or_the_only_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="forecast init"):
        default_config()
    Path("a.yaml").touch()
    assert default_config() == Path("a.yaml")
    Path("b.yml").touch()
    with pytest.raises(InputError, match=r"a\.yaml, b\.yml"):
        default_config()
    Path("forecast.yaml").touch()
    assert default_config() == Path("forecast.yaml")


def test_a_random_stage_makes_a_fixed_model_random(loaded):
    config = loaded("keywords: random_forest\nmodel: svr\nrepeats: 3\ncompare: [ets]")
    found = {entry.name: entry.repeats for entry in lineup(config, has_keywords=True)}
    assert found == {"svr": 3, "ets": 1, "svr-no-keywords": 1, "seasonal_naive": 1}
