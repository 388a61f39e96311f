import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory import Archive, align
from tests.tracing.news import ALL, BANK, DRUG, FERRY, ORCHARD, OWN, QUAKE, sentence


def sources(trace):
    return [source.id for source in trace.sources]


def by_sentence(trace):
    return [part.source and part.source.id for part in trace.sentences]


def marked(passage, content, kind):
    return [content[mark.start : mark.end] for mark in passage.marks if mark.kind == kind]


def test_a_reprint_has_one_source_and_nothing_original(archive_of):
    trace = archive_of(*ALL).trace({"title": FERRY["title"], "text": FERRY["text"]})
    assert [(source.id, source.share, source.source) for source in trace.sources] == [("ferry", 1, "Harbour Times")]
    assert trace.original == 0
    assert [part.source.text for part in trace.sentences] == [part.text for part in trace.sentences]


def test_an_original_article_has_no_source(archive_of):
    trace = archive_of(*ALL).trace(OWN + " The bank of fog lifted on Sunday, and passengers went home.")
    assert (trace.sources, trace.original, by_sentence(trace)) == ([], 1, [None, None])


def test_a_stitched_article_lists_its_sources_by_share(archive_of):
    trace = archive_of(*ALL).trace(" ".join([sentence(BANK, 1), OWN, sentence(FERRY, 0), sentence(FERRY, 1)]))
    assert by_sentence(trace) == ["bank", None, "ferry", "ferry"]
    assert sources(trace) == ["ferry", "bank"]
    letters = [sum(map(str.isalnum, part.text)) for part in trace.sentences]
    assert trace.original == pytest.approx(letters[1] / sum(letters), abs=1e-4)


@pytest.mark.parametrize(
    ("rewording", "article", "place"),
    [
        (
            "After hitting a reef in thick fog on Sunday, a ferry with 212 people aboard went down near Port Alden.",
            FERRY,
            0,
        ),
        (
            "The cooperative wants emergency loans from the ministry, as well as crop insurance that costs less.",
            ORCHARD,
            1,
        ),
        ("两支消防救援队已带着搜救犬前往位于震中的村庄。", QUAKE, 1),
    ],
)
def test_a_reworded_sentence_is_found(archive_of, rewording, article, place):
    (found,) = archive_of(*ALL).trace(rewording).sentences
    assert (found.source.id, found.source.text, found.changes) == (article["id"], sentence(article, place), [])


def test_the_earliest_of_many_copies_is_credited_wherever_it_stands(archive_of):
    first = FERRY | {"text": FERRY["text"].replace("dense", "thick")}
    copies = [FERRY | {"id": f"copy-{n}", "published": f"2026-03-02T08:{n:02}:00Z"} for n in range(40)]
    archive = archive_of(*copies[:20], FERRY | {"id": "undated", "published": None}, first, *copies[20:])
    assert sources(archive.trace({"title": FERRY["title"], "text": FERRY["text"]})) == ["ferry"]


def test_a_corrected_figure_is_credited_to_the_correction(archive_of):
    later = FERRY | {"id": "toll", "published": "2026-03-01T12:00:00Z", "text": FERRY["text"].replace(" 3 ", " 7 ")}
    assert by_sentence(archive_of(FERRY, later).trace(later["text"])) == ["ferry", "toll", "ferry"]


def test_a_later_article_is_no_source_unless_dates_are_ignored(archive_of):
    archive, scoop = archive_of(*ALL), FERRY | {"id": "scoop", "published": "2026-03-01T07:00:00Z"}
    assert sources(archive.trace(scoop)) == []
    assert sources(archive.trace(scoop, any_date=True)) == ["ferry"]


@pytest.mark.parametrize("date", ["2026-03-01", "0086-01-01T10:00:00", "1970-01-01T00:00:00Z"])
def test_a_vague_or_absurd_date_hides_no_source(archive_of, date):
    assert sources(archive_of(*ALL).trace(FERRY | {"id": "copy", "published": date})) == ["ferry"]


def test_an_archive_traced_against_itself_credits_only_what_came_before(archive_of):
    undated = [{"id": name, "text": FERRY["text"]} for name in "abc"]
    assert list(map(sources, archive_of(*undated).trace_many(undated))) == [[], ["a"], ["a"]]


def test_boilerplate_is_not_credited(archive_of):
    footer = " Harbour Times is funded by its readers and has been independently owned since its founding in Port Sel."
    archive = archive_of(*(article | {"text": article["text"] + footer} for article in (BANK, ORCHARD)))
    trace = archive.trace({"title": "A night at the lighthouse", "text": OWN + footer + " " + OWN[4:].capitalize()})
    assert (trace.sources, trace.original) == ([], 1)
    assert [part.boilerplate for part in trace.sentences] == [False, False, True, False]


def test_a_template_filled_in_for_another_company_is_not_credited(archive_of):
    twin = {
        field: DRUG[field].replace("澜汀制药", "禾川生物").replace("LT-2041", "HC-77") for field in ("title", "text")
    }
    assert sources(archive_of(*ALL).trace(twin)) == []
    assert sources(archive_of(*ALL).trace({"title": DRUG["title"], "text": DRUG["text"]})) == ["drug"]


def test_a_daily_line_is_credited_to_its_own_day_or_to_none(archive_of):
    def line(day, amount, hour=10):
        text = f"截至目前，北岸市场资金净买入额达{amount}亿元。"
        return {"id": f"{day}/{hour}", "published": f"2026-03-{day:02}T{hour}:00:00", "text": text}

    archive = archive_of(line(2, 40), line(3, 25), line(4, 61), line(5, 18), line(6, 73), line(9, 40))
    assert sources(archive.trace(line(9, 40, hour=11))) == ["9/10"]
    assert sources(archive.trace(line(12, 55))) == []


@pytest.mark.parametrize(
    ("article", "old", "new", "changes"),
    [
        (FERRY, "3 passengers", "seven passengers", [("figure", "3", "seven")]),
        (FERRY, "3 passengers died and 14", "14 passengers died and 3", [("figure", "3", "14"), ("figure", "14", "3")]),
        (FERRY, "have recovered", "have not recovered", [("polarity", "", "not")]),
        (BANK, "rose", "fell", [("polarity", "rose", "fell")]),
        (BANK, "rose 12 percent to $1.2 billion", "climbed 12% to $1,200 million", []),
        (FERRY, "the wreck", "the wreck, though police would not say what they expect to learn from it", []),
        (QUAKE, "3月1日", "1日", []),
        (QUAKE, "3月1日", "3月2日", [("figure", "3月1日", "3月2日")]),
        (QUAKE, "3人遇难", "11人遇难", [("figure", "3", "11")]),
        (QUAKE, "因塌方中断", "未因塌方中断", [("polarity", "", "未")]),
    ],
)
def test_changes_of_meaning_are_flagged_and_others_are_not(archive_of, article, old, new, changes):
    trace = archive_of(*ALL).trace(article["text"].replace(old, new))
    assert set(by_sentence(trace)) == {article["id"]}
    found = [change for part in trace.sentences for change in part.changes]
    assert [change.kind for change in found] == [kind for kind, _, _ in changes]
    for change, (_, was, now) in zip(found, changes, strict=True):
        assert change.was.startswith(was)
        assert change.now.startswith(now)


def test_offsets_point_into_the_original_markup(reader):
    a = "<p>The <b>coastguard</b> said 3 passengers died and 14 were taken to &quot;hospital&quot;</p>"
    b = "<div><script>x</script>The coastguard said <i>7</i> passengers died and 14 were rushed to hospital.</div>"
    (now,) = align(a, b, reader).b
    assert now.text == b[b.index("The") : b.index("</div>")]
    assert now.source.text == a[3:-4] == a[now.source.start : now.source.end]
    assert marked(now, b, "words") == ["rushed"]
    assert marked(now.source, a, "words") == ["taken"]
    assert [mark[0] for mark in marked(now.source, a, "figure") + marked(now, b, "figure")] == ["3", "7"]


def test_a_headline_inside_the_text_has_offsets_into_the_text(archive_of):
    text = f"【{QUAKE['title']}】{QUAKE['text']}"
    headline = archive_of(*ALL).trace(text).sentences[0]
    assert (headline.field, headline.start, headline.text) == ("text", 1, QUAKE["title"])
    assert (headline.source.field, headline.source.start) == ("title", 0)


def test_aligning_ignores_ids_and_dates_and_lists_every_sentence(reader):
    excerpt = FERRY | {"published": "2020-01-01T10:00:00Z", "text": sentence(FERRY, 1) + " " + OWN}
    alignment = align(FERRY, excerpt, reader)
    assert len(alignment.a) == 4
    assert [bool(part.source) for part in alignment.b] == [True, True, False]
    assert align(FERRY, FERRY, reader).share == 1


@pytest.mark.parametrize(
    ("a", "b", "words", "changes"),
    [("Ferry sinks, 3 dead", "Ferry sinks, 7 dead", [], 1), (DRUG["title"], "禾川" + DRUG["title"][2:], ["禾川"], 0)],
)
def test_aligning_pairs_off_even_short_or_templated_sentences(reader, a, b, words, changes):
    (now,) = align(a, b, reader).b
    assert now.source.text == a
    assert ([mark[:2] for mark in marked(now, b, "words")], len(now.changes)) == (words, changes)


def test_an_unusable_record_keeps_its_place(archive_of):
    traces = list(archive_of(*ALL).trace_many([{"id": "empty"}, FERRY["text"], "?!"]))
    assert (traces[0].id, traces[0].error) == ("empty", "it has neither a title nor a text")
    assert [sources(trace) for trace in traces] == [[], ["ferry"], []]


def test_an_empty_archive_has_no_sources(reader):
    assert Archive(detector=reader).trace(FERRY).original == 1
    assert Archive(detector=reader).similar(FERRY) == []


pieces = st.sampled_from(
    [*"。.!<>& \n7%", "<p>", "&amp;", "ﬃ", "😀", "not ", "涨", "1.5亿", FERRY["text"], QUAKE["text"]]
)
texts = st.lists(pieces, min_size=1, max_size=12).map("".join)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(texts, texts)
def test_every_span_lies_within_its_text(reader, a, b):
    alignment = align(a, b, reader)
    assert 0 <= alignment.share <= 1
    for content, passages in ((a, alignment.a + [s.source for s in alignment.b if s.source]), (b, alignment.b)):
        for passage in passages:
            assert passage.text == content[passage.start : passage.end] != ""
            assert all(passage.start <= mark.start < mark.end <= passage.end for mark in passage.marks)
