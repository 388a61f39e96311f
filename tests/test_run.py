import csv
import io
import json
import os
import re
import subprocess
from contextlib import suppress

import pytest

from tests.command_line import DEMO, SAMESTORY, parsed, samestory

RECORDS = parsed(DEMO.read_text("utf-8"))


@pytest.fixture(scope="module")
def demo():
    return samestory("run", DEMO).lines


def saved(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_demo_gives_one_decision_for_each_record_and_every_verdict(demo):
    assert [decision["id"] for decision in demo] == [record["id"] for record in RECORDS]
    numbers = {verdict: set() for verdict in ("new", "update", "duplicate", "rejected", "replayed")}
    for number, decision in enumerate(demo, 1):
        numbers["replayed" if decision["replayed"] else decision["verdict"]].add(number)
    assert numbers["new"] == {1, 3, 4, 6, 8, 10, 11, 15, 16, 18, 21, 24, 27, 29, 31, 32}
    assert numbers["update"] == {13, 14, 23, 25, 30}
    assert (numbers["rejected"], numbers["replayed"]) == ({17}, {20})
    assert "news.jsonl line 17" in demo[16]["error"]


def test_a_spreadsheet_of_the_same_articles_gives_the_same_decisions(demo, tmp_path):
    text = io.StringIO()
    rows = csv.writer(text, delimiter=";")
    rows.writerows([["三月九日新闻"], [], ["编号", "标题", "正文", "发布时间", "来源", "链接"]])
    for record in RECORDS:
        rows.writerow((record | {"published": f"2026年3月9日 {record['published'][11:16]}"}).values())
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode("gbk"))
    decisions = samestory("run", tmp_path / "a.csv", "--timezone", "Asia/Shanghai").lines
    as_spelled = {"error": None, "published": None}
    assert [d | as_spelled for d in decisions] == [d | as_spelled for d in demo]


def test_only_new_leaves_out_replays_and_reports_rejections(demo, caplog):
    result = samestory("run", DEMO, "--only", "new")
    assert result.lines == [d for d in demo if d["verdict"] == "new" and not d["replayed"]]
    assert "line 17" in caplog.text


def test_dropping_duplicates_gives_the_producers_own_records(demo, tmp_path):
    theirs = [{"headline": r["title"], "body": r["text"], "guid": r["id"], "site": r["source"]} for r in RECORDS]
    kept = samestory("run", saved(tmp_path / "a.jsonl", *theirs), "--drop-duplicates", "--batch-size", 5).lines
    news = [d["verdict"] in ("new", "update") and not d["replayed"] for d in demo]
    assert kept == [record for record, is_news in zip(theirs, news, strict=True) if is_news]


@pytest.mark.parametrize("flags", [[], ["--drop-duplicates"]])
def test_csv_keeps_formulas_as_text(tmp_path, flags):
    record = {"id": "-12", "title": '=HYPERLINK("x") 地铁开通', "source": " @wire"}
    assert samestory("run", saved(tmp_path / "a.jsonl", record), "-o", tmp_path / "b.csv", *flags).status == 0
    text = (tmp_path / "b.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    (row,) = csv.DictReader(io.StringIO(text[1:]))
    assert (row["id"], row["title"], row["source"]) == ("-12", f"'{record['title']}", "' @wire")


def test_the_table_obeys_nothing_in_an_article(tmp_path):
    record = {"title": "Ferry \x1b[2J[bold]sinks\u202e"}
    table = samestory("run", saved(tmp_path / "a.jsonl", record), "--format", "table").out
    assert "Ferry \ufffd[2J[bold]sinks\ufffd" in table


def test_a_finished_file_run_again_is_all_replayed(demo, tmp_path):
    assert samestory("run", DEMO, "--state", tmp_path / "db").lines == demo
    again = samestory("run", DEMO, "--state", tmp_path / "db").lines
    assert again == [d | {"replayed": d["verdict"] != "rejected"} for d in demo]


def test_a_file_rewritten_under_its_name_is_read_for_what_it_now_holds(tmp_path):
    for record, verdict in [(RECORDS[0], "new"), (RECORDS[3], "new"), (RECORDS[4], "duplicate")]:
        (decision,) = samestory("run", saved(tmp_path / "today.jsonl", record), "--state", tmp_path / "db").lines
        assert (decision["id"], decision["verdict"], decision["replayed"]) == (record["id"], verdict, False)


def test_an_unreadable_file_stops_no_other(demo, tmp_path):
    (tmp_path / "prices.csv").write_text("price,amount\n1,2\n")
    result = samestory("run", tmp_path / "prices.csv", DEMO)
    assert (result.status, parsed(result.out)) == (1, demo)
    assert "prices.csv: no column is a title or a text" in result.err


def test_the_output_never_overwrites_an_input(tmp_path):
    path = saved(tmp_path / "a.jsonl", RECORDS[0])
    assert samestory("run", path, "-o", path).status == 2
    assert parsed(path.read_text()) == RECORDS[:1]


def test_a_misspelt_setting_is_an_error(monkeypatch):
    monkeypatch.setenv("SAMESTORY_WINDWO", "1d")
    result = samestory("run", DEMO)
    assert result.status == 2
    assert "did you mean 'window'" in result.err


def test_a_pipe_is_answered_line_by_line_whatever_the_locale(demo):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SAMESTORY, "run"], env=environment, bufsize=0, **pipes) as process:
        lines = DEMO.read_bytes().splitlines(keepends=True)
        for line, decision in zip(lines[:3], demo, strict=False):
            process.stdin.write(line)
            assert json.loads(process.stdout.readline()) == decision
        process.stdout.close()  # As `| head` does.
        process.stdin.write(lines[3])
        assert process.stderr.read() == b""


def test_a_terminal_gets_a_table_that_fits_and_a_summary():
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals")
    from rich.cells import cell_len

    ours, theirs = pty.openpty()
    environment = os.environ | {"COLUMNS": "80", "TERM": "xterm"}
    shown = b""
    with subprocess.Popen([*SAMESTORY, "run", DEMO], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while chunk := terminal.read(2**16):
                shown += chunk
    lines = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode()).splitlines()
    assert any(re.match(r"new +\w+ +海岸财经 +澜汀制药：LT-2041注射液获批临床", line) for line in lines)
    assert max(map(cell_len, lines)) <= 80
    assert re.fullmatch(r"32 read in .* s: 16 new, 5 update, 9 duplicate, 1 replayed, 1 rejected", lines[-1])
