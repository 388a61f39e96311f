import csv
import gzip
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest

from samestory.article import Article, Rejection
from samestory.errors import InputError
from samestory.readers import parse_message, read
from samestory.settings import InputSettings

RECORDS = [
    {
        "id": "1",
        "title": "青屿地铁4号线今日开通",
        "text": "线路全长28.6公里，设车站21座。\n首班车6时发车。",
        "source": "东岸日报",
    },
    {"id": "2", "title": 'Ferry "Marigold" sinks; 3 dead', "text": "It met high winds, police said.", "source": "Wire"},
]
RECORDS = [record | {"published": "2026-03-09 08:00:00"} for record in RECORDS]
ARTICLES = [Article(**record) for record in RECORDS]
HEADER, ROWS = list(RECORDS[0]), [list(record.values()) for record in RECORDS]
CHINESE_HEADER = ["编号", "标题", "正文", "来源", "发布时间"]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def rss(title, encoding="utf-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?><rss version="2.0"><channel><title>Daily</title><item>'
        f"<guid>7</guid><title>{title}</title><description>Body</description><link>https://daily.example/7</link>"
        "<pubDate>Mon, 09 Mar 2026 08:00:00 GMT</pubDate></item></channel></rss>"
    )


@pytest.fixture
def articles(tmp_path):
    def of(name, content, **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [arrival.article for arrival in read([tmp_path / name], InputSettings.of(**settings))]

    return of


SAVED = {
    "plain.jsonl": LINES,
    "windows.jsonl": ("\n" + LINES).replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "chinese.jsonl": LINES.encode("gbk"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "misnamed.csv": LINES,
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "jq.json": "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS),
    "envelope.json": json.dumps({"status": "ok", "articles": RECORDS}),
    "plain.csv": table([HEADER, *ROWS]),
    "packed.csv.gz": gzip.compress(table([HEADER, *ROWS]).encode()),
    "semicolons.csv": table([HEADER, *ROWS], ";"),
    "unicode.txt": table([HEADER, *ROWS], "\t").encode("utf-16"),
    "capitals.csv": table([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "excel.csv": table([CHINESE_HEADER, *ROWS]).encode("gbk"),
    "titled.csv": table([["三月舆情汇总"], [], CHINESE_HEADER, ROWS[0], [""] * 5, ROWS[1], []]).encode("utf-8-sig"),
    "joined.csv": table([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "dates.csv": table([HEADER, [*ROWS[0][:4], "2026年3月9日 8:00"], [*ROWS[1][:4], "March 9, 2026 8:00 AM"]]),
    "day-and-hour.csv": table([[*HEADER[:4], "date", "time"], *([*row[:4], "2026/3/9", "08:00"] for row in ROWS)]),
    "typed.xlsx": workbook(
        [["A sheet of notes"]],
        [["March"], [], CHINESE_HEADER, *([int(row[0]), *row[1:4], datetime(2026, 3, 9, 8)] for row in ROWS)],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_articles_however_they_are_saved(articles, name):
    assert articles(name, SAVED[name]) == ARTICLES


def test_a_long_ascii_opening_does_not_garble_what_follows(articles):
    assert articles("a.csv", "title\n" + ("plain words " * 50 + "\n") * 600 + "Café 开业\n")[-1].title == "Café 开业"


def test_western_excel_keeps_its_quotes_and_accents(articles):
    assert articles("a.csv", "title\nCafé opens “today”\n".encode("cp1252"))[0].title == "Café opens “today”"


@pytest.mark.parametrize(
    "record",
    [
        {"title": "T", "maintext": "B", "description": "D", "date_publish": "2026-03-09", "source_domain": "S"},
        {"title": "T", "content": "B [+812 chars]", "publishedAt": "2026-03-09", "source": {"id": None, "name": "S"}},
        {"headline": ["T"], "body": ["B"], "date": ["2026-03-09"], "site": ["S"]},
        {"标题": "T", "正文": "B", "发布时间": "2026年3月9日", "来源": "S"},
    ],
    ids=["news-please", "NewsAPI", "Scrapy", "Chinese"],
)
def test_files_and_messages_know_the_same_field_names(articles, record):
    (article,) = articles("a.jsonl", json.dumps(record))
    assert (article.title, article.text, article.published, article.source) == ("T", "B", datetime(2026, 3, 9), "S")
    assert parse_message(json.dumps(record).encode(), InputSettings.of()) == article


def test_other_names_are_mapped_and_other_fields_pass_through(articles):
    line = json.dumps({"data": {"head": "T"}, "copy": "B", "desk": "metro"})
    assert "--field title=NAME" in articles("a.jsonl", line)[0].cause
    (article,) = articles("a.jsonl", line, field="title=data.head,text=copy")
    assert (article.title, article.text, article.desk) == ("T", "B", "metro")


def test_a_data_frames_gaps_are_not_ids(articles):
    assert [article.id for article in articles("a.csv", "id,title\nNaN,One\n12.0,Two\n")] == [None, "12"]


def test_an_ambiguous_date_is_named_and_not_guessed(articles, caplog):
    content = "title,date\nOne,03/04/2026\n"
    assert articles("a.csv", content)[0].published is None
    assert "line 2: '03/04/2026' may have the day or the month first" in caplog.text
    assert articles("a.csv", content, date_order="dmy")[0].published == datetime(2026, 4, 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": "cut', "broken JSON"),
        (b'{"title": "\xff"}', "not valid utf-8"),
        (b'{"title": ""}', "neither a title nor a text"),
        (b"17", "expected an object"),
        (b'{"text": "' + b"x" * 1_000_001 + b'"}', "at most 1000000 characters"),
        (b"x" * (17 << 20), "longer than 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_costs_only_itself(tmp_path, line, cause):
    first, last = LINES.encode().splitlines()
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([first, line, last]))
    before, bad, after = read([tmp_path / "a.jsonl"])
    assert [before.article, after.article] == ARTICLES
    assert cause in bad.article.cause
    assert bad.place.endswith("a.jsonl line 2")


def test_a_broken_first_line_costs_only_itself(articles):
    bad, *rest = articles("a.jsonl", '{"id": "0",\n' + LINES)
    assert isinstance(bad, Rejection)
    assert rest == ARTICLES


def test_a_row_with_too_many_cells_is_rejected(articles):
    bad, good = articles("a.csv", "id,title\n1,Ferry sinks, 3 dead\n2,Fine\n")
    assert "3 cells and the header 2" in bad.cause
    assert good.title == "Fine"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("price,amount\n1,2\n", "no column is a title or a text: found 'price', 'amount'"),
        ("<html><body>Sign in</body></html>", "not RSS or Atom"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"PK\x03\x04" + bytes(40), "no readable workbook"),
        ('[\n{"title": "One"},\n{"title" 2}]', "line 3: broken JSON"),
    ],
)
def test_a_file_is_refused_with_its_true_cause(articles, content, cause):
    with pytest.raises(InputError, match=cause):
        articles("download", content)


def test_a_gzip_cut_short_gives_what_it_has_and_stops_no_other_file(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(LINES.encode())[:-8])
    (tmp_path / "b.jsonl").write_bytes(LINES.encode())
    arrivals = read([tmp_path])
    assert [next(arrivals).article for _ in range(4)] == ARTICLES * 2
    with pytest.raises(InputError, match=r"a\.jsonl\.gz: it is damaged or cut short"):
        next(arrivals)


def test_a_folder_is_read_in_order_of_name_without_its_hidden_files(tmp_path, caplog):
    (tmp_path / "b").mkdir()
    for name in ("b/two.txt", "a.txt", ".hidden.txt", "~$lock.xlsx", "photo.jpg"):
        (tmp_path / name).write_text("A ferry capsized on Monday.")
    assert [arrival.article.id for arrival in read([tmp_path])] == ["a.txt", "two.txt"]
    assert "photo.jpg" in caplog.text


ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Daily</title><entry><id>7</id><content>Body</content>
<title type="html">&lt;b&gt;青嶼市一化工廠倉庫起火&lt;/b&gt;</title><link href="https://daily.example/7"/>
<updated>2026-03-09T08:00:00Z</updated></entry></feed>"""
TITLE = "青嶼市一化工廠倉庫起火"
ITEM = {"id": 7, "title": TITLE, "content_html": "Body", "url": "https://daily.example/7"}
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "Daily",
    "items": [ITEM | {"date_published": "2026-03-09T08:00:00Z"}],
}
FEEDS = {name: rss(TITLE, name).encode(name) for name in ("utf-8", "gbk", "big5")}
FEEDS |= {"atom": ATOM, "json": json.dumps(JSON_FEED, indent=1)}


@pytest.mark.parametrize("kind", FEEDS)
def test_every_kind_of_feed_gives_the_same_article(articles, kind):
    published = datetime(2026, 3, 9, 8, tzinfo=UTC)
    expected = Article(id="7", title=TITLE, text="Body", source="Daily", url=ITEM["url"], published=published)
    assert articles("feed", FEEDS[kind]) == [expected]


def test_a_stray_byte_does_not_garble_a_feed(articles):
    assert articles("feed", rss(TITLE).encode().replace(b"Body", b"Body\xe4"))[0].title == TITLE


@pytest.mark.parametrize("content", ["", "title,text\n", "[]"])
def test_an_export_with_nothing_in_it_is_reported(articles, caplog, content):
    assert articles("export", content) == []
    assert "export holds no records" in caplog.text
