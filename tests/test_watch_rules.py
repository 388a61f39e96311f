import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.alerts.watchfile import read_watch_file
from samestory.article import Article
from samestory.errors import SettingsError
from samestory.features.describing import Describer
from samestory.model import load_model
from samestory.settings import Settings
from samestory.watch.rules import Rule
from samestory.watch.watcher import Watcher

APPROVAL = ["获批", "批准", "获*注册证书", "approve", "win * approval"]
DEAL = ["收购", "buy", "acquire"]


@pytest.fixture(scope="module")
def describer():
    return Describer(load_model(), Settings.of())


@pytest.fixture(scope="module")
def cite(describer):
    def cite(title, text="", **rules):
        watcher = Watcher({name: Rule(**rule) for name, rule in rules.items()}, describer)
        return watcher.cite([Article(title=title, text=text, published="2026-06-15T10:00:00Z")])[0]

    return cite


@pytest.fixture(scope="module")
def fires(cite):
    return lambda title, text="", **rule: bool(cite(title, text, rule=rule))


@pytest.mark.parametrize(
    ("stance", "title"),
    [
        ("happened", "澜汀制药：LT-2041注射液获批上市"),
        ("happened", "瀾汀製藥：注射液獲批上市"),
        ("happened", "澜汀制药新药上市申请获批"),
        ("happened", "澜汀制药获得不含防腐剂滴眼液药品注册证书"),
        ("happened", "澜汀制药治疗未分化癌新药获批"),
        ("happened", "澜汀制药新药获批，未来将扩产"),
        ("happened", "业绩不及预期但新药获批"),
        ("happened", "澜汀制药新药于6月12日获批"),
        ("happened", "Regulator approves Corvane's drug"),
        ("happened", "Corvane wins European approval for its drug"),
        ("happened", "Corvane drug approved, will launch in July"),
        ("happened", "Corvane drug not only approved but funded"),
        ("happened", "Regulator approves drug for patients who do not respond"),
        ("happened", "Drug approved for previously treated patients"),
        ("happened", "In May the regulator approved Corvane's drug"),
        ("denied", "澜汀制药：LT-2041注射液未获批"),
        ("denied", "澜汀制药新药尚未获得药品注册证书"),
        ("denied", "澜汀制药新药尚未得到美国食品药品监督管理局批准"),
        ("denied", "药监局不予批准澜汀制药新药"),
        ("denied", "澜汀制药否认新药获批"),
        ("denied", "澜汀制药新药获批？公司：消息不实"),
        ("denied", "目前国内外暂无同类药物获批上市"),
        ("denied", "Corvane's drug not approved"),
        ("denied", "Regulator declines to approve Corvane's drug"),
        ("denied", "Corvane's drug hasn't yet been formally approved"),
        ("denied", "Corvane fails to win European approval"),
        ("denied", "Corvane denies that its drug was approved"),
        ("planned", "澜汀制药新药有望年内获批"),
        ("planned", "澜汀制药新药能否获批"),
        ("planned", "若新药获批，公司收入将翻倍"),
        ("planned", "该交易尚需监管部门批准"),
        ("planned", "Regulator expected to approve Corvane's drug"),
        ("planned", "If approved, Corvane's drug goes on sale in July"),
        ("planned", "Regulator may approve Corvane's drug"),
        ("planned", "Panel urges regulator to approve Corvane's drug"),
        ("past", "该药于2019年在国内获批"),
        ("past", "该药于2026年1月获批"),
        ("past", "该药此前已在欧盟获批"),
        ("past", "首个获批上市的同类药物降价"),
        ("past", "The drug was approved in 2019"),
        ("past", "The drug was approved last year"),
    ],
)
def test_an_action_fires_in_its_own_stance_alone(cite, stance, title):
    rules = {name: {"actions": APPROVAL, "stances": name} for name in ("happened", "planned", "denied", "past")}
    assert [citation.rules for citation in cite(title, **rules)] == [(stance,)]


def test_a_rule_may_ask_for_the_negative_itself(fires):
    assert fires("澜汀制药新药未获批", actions="未获批")
    assert fires("Corvane's drug not approved", actions="not approved")
    assert fires("云岑汽车终止收购澄川电池", actions="终止*收购")


def test_a_plan_fires_only_a_rule_that_asks_for_plans(fires):
    for title in ("云岑汽车拟收购澄川电池", "Corvane to buy Tessel Robotics"):
        assert not fires(title, actions=DEAL)
        assert fires(title, actions=DEAL, stances=["planned"])


def test_the_text_does_not_fire_what_its_headline_denies(fires):
    text = "云岑汽车发布公告。该公司上周宣布收购澄川电池，作价45亿元。"
    assert fires("云岑汽车发布公告", text, actions=DEAL)
    assert not fires("云岑汽车终止收购澄川电池", text, actions=DEAL)


def test_english_terms_match_whole_words_in_any_inflection(fires):
    assert fires("Aldery Motors recalled 48,000 cars", actions="recall")
    assert fires("Central bank cutting key rates", actions="cut * rate")
    assert not fires("Buyers return to the market", actions="buy")
    assert not fires("Corporate profits rise", phrases="rate")


def test_names_need_their_capital_and_their_own_word(fires):
    assert fires("Apple opens a store", subjects="Apple")
    assert not fires("Growers say apple prices will rise", subjects="Apple")
    assert not fires("完美的一天", subjects="美的")
    assert fires("美的发布新空调", subjects="美的")
    assert not fires("发展中国家债务上升", places="中国")


def test_a_name_is_known_by_its_aliases(fires):
    assert fires("央行宣布降准0.5个百分点", subjects="中国人民银行", actions="降准")
    assert fires("Floods hit Japan", places="日本")


def test_a_users_aliases_count_too(tmp_path):
    (aliases := tmp_path / "aliases.txt").write_text("澜汀制药, Lanting Pharma\n", "utf-8")
    watcher = Watcher({"own": Rule(subjects="澜汀制药")}, Describer(load_model(), Settings.of(aliases=aliases)))
    assert watcher.cite([Article(title="Lanting Pharma opens a plant")]) == [
        [(("own",), "Lanting Pharma opens a plant")]
    ]


def test_a_subject_must_take_part(fires):
    rule = {"subjects": "澜汀制药", "actions": APPROVAL}
    assert fires("澜汀制药发布公告", "公司的注射液获批上市。", **rule)
    assert fires("国家药监局批准澜汀制药新药", **rule)
    assert not fires("岭禾生物新药获批", "岭禾生物新药获批，其对手澜汀制药股价下跌。", **rule)
    assert not fires("今日公告一览", "澜汀制药聘任总经理；岭禾生物新药获批。", **rule)
    assert not fires("创新药板块拉升", "创新药板块拉升，岭禾生物、澜汀制药跟涨。", subjects="澜汀制药")
    assert fires("创新药板块拉升", "创新药板块拉升，岭禾生物、澜汀制药跟涨。", phrases="澜汀制药")


@pytest.mark.parametrize(
    ("figure", "title", "expected"),
    [
        (">= 1亿元", "珞岚科技回购1.2亿元股份", True),
        (">= 1亿元", "珞岚科技回购10000万元股份", True),
        ("> 1亿元", "珞岚科技回购10000万元股份", False),
        (">= 1.1亿元", "珞岚科技回购11000万元股份", True),
        (">= 1亿元", "珞岚科技回购9000万元股份", False),
        (">= 1亿元", "珞岚科技回购2亿股", False),
        (">= $1 billion", "Corvane buys Tessel for $2.4bn", True),
        (">= $1 billion", "Corvane buys Tessel for 2.4 billion euros", False),
        ("> 5% and < 10%", "Halden profit rises 9%", True),
        ("> 5% and < 10%", "Halden profit rises 12%, sales 3%", False),
        (">= 1000", "Halden opens in 2026", False),
    ],
)
def test_figures_are_compared_by_value_and_unit(fires, figure, title, expected):
    assert fires(title, figures=figure) is expected


def test_exclusions_cover_the_passage_or_the_article(fires):
    article = "澜汀制药新药获批", "此为临床试验许可。"
    assert not fires("澜汀制药临床试验获批", actions=APPROVAL, exclude="临床试验")
    assert fires(*article, actions=APPROVAL, exclude="临床试验")
    assert not fires(*article, actions=APPROVAL, exclude_articles="临床试验")


def test_within_limits_how_deep_a_rule_reads(fires):
    text = "The works opened. It employs 40. It is by the river. A strike began there today."
    found = {within: fires("Halden news", text, phrases="strike", within=within) for within in ("lead", "text")}
    assert found == {"lead": False, "text": True}
    assert not fires("Halden news", "A strike began.", phrases="strike", within="title")
    assert fires("", "A strike began. It is over pay.", phrases="strike", within="title")


def test_rules_that_cite_one_passage_are_merged_and_it_is_quoted_as_written(cite):
    text = "<p>瀾汀製藥<b>新藥</b>（ＬＴ-2041）獲批上市。</p><p>Shares rose 12% &amp; more.</p>"
    found = cite("公告", text, a={"actions": "获批"}, b={"phrases": "新药"}, c={"figures": "> 10%"})
    assert found == [(("a", "b"), "瀾汀製藥新藥（ＬＴ-2041）獲批上市。"), (("c",), "Shares rose 12% & more.")]


def test_a_long_passage_is_quoted_around_its_hit(cite):
    ((_, passage),) = cite("名单", "甲乙丙丁、" * 200 + "新药获批、" + "甲乙丙丁、" * 200, rule={"actions": "获批"})
    assert "新药获批" in passage
    assert len(passage) < 230


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("获批未新药美的央行 a1%.。;,*<>\n①", min_size=1, max_size=30), min_size=1, max_size=4))
def test_an_article_cites_the_same_alone_and_in_a_batch(describer, texts):
    rules = {"a": Rule(actions="获*批", subjects=["美的", "央行"]), "b": Rule(figures="> 0"), "c": Rule(phrases="新药")}
    watcher, articles = Watcher(rules, describer), [Article(text=text) for text in texts]
    assert watcher.cite(articles) == [watcher.cite([article])[0] for article in articles]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[rules.a]\naction = "x"', "rules.a.action: unknown key, did you mean 'actions'"),
        ('[rule.a]\nactions = "x"', "rule: unknown key, did you mean 'rules'"),
        ('[rules.a]\nexclude = "x"', "rules.a: it needs at least one of"),
        ('[rules.a]\nactions = ["*"]', "rules.a.actions: '\\*' has no letter"),
        ('[rules.a]\nactions = "x"\nstances = "done"', "rules.a.stances: .*'happened'"),
        ('[rules.a]\nactions = "x"\nto = "desk"', "rules.a.to: there is no recipient 'desk'"),
        ('[[rules]]\nname = "a"', r"rules: write it as a table, under \[rules.NAME\]"),
        ("[rules.a]\nactions = [“获批”]", "line 2.*straight quotes"),
        ('[recipients.a]\nurl = "json://u:hunter2@h"\nrate = "often"', "recipients.a.rate: give messages and a period"),
        ('[recipients.a]\nurl = "json://u:hunter2@h"\ndigest = "25:00"', "recipients.a.digest: give an interval"),
        ('[recipients]\na = "json://u:hunter2@h"', "recipients.a: write it as a table"),
        ('[rules.a]\nactions = "x"\nto = "json://u:hunter2@h"', "rules.a.to: name a table"),
    ],
)
def test_a_bad_watch_file_is_refused_with_its_place(tmp_path, content, cause):
    (path := tmp_path / "watch.toml").write_text(content, "utf-8")
    with pytest.raises(SettingsError, match=f"watch.toml: .*{cause}") as refusal:
        read_watch_file(path)
    assert "hunter2" not in str(refusal.value)


def test_a_watch_file_from_notepad_is_read_or_its_encoding_is_named(tmp_path):
    content, path = '[rules."获批"]\r\nactions = "获批"\r\n', tmp_path / "watch.toml"
    path.write_bytes(content.encode("utf-8-sig"))
    assert read_watch_file(path).rules["获批"].actions == ("获批",)
    path.write_bytes(content.encode("gbk"))
    with pytest.raises(SettingsError, match="not in UTF-8"):
        read_watch_file(path)


@pytest.mark.parametrize(
    ("figure", "cause"),
    [("1亿元", "needs a comparison"), ("> many", "not one quantity"), ("> 3 zorkmids", "not a known unit")],
)
def test_a_bad_figure_is_refused(describer, figure, cause):
    with pytest.raises(SettingsError, match=f"rules.big.figures: .*{cause}"):
        Watcher({"big": Rule(figures=figure)}, describer)
