from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.dates import is_ambiguous, parse_date

NAIVE = datetime(2026, 3, 9, 14, 30)
AWARE = NAIVE.replace(tzinfo=timezone(timedelta(hours=8)))


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-03-09T14:30:00+08:00",
        "2026-03-09T06:30:00.000Z",
        "Mon, 09 Mar 2026 14:30:00 +0800",
        "Mon, 09 Mar 2026 06:30:00 GMT",
        "Mon, 09 Mar 2026 02:30:00 EDT",
        "Mon Mar 09 2026 14:30:00 GMT+0800 (中国标准时间)",
        "北京时间2026年3月9日14:30",
        1773037800,
        "1773037800000",
    ],
)
def test_a_date_with_a_zone_names_one_moment(spelled):
    assert parse_date(spelled) == AWARE.astimezone(UTC)


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-03-09 14:30",
        "2026/3/9 14:30",
        "20260309143000",
        "2026年3月9日 14:30",
        "2026年03月09日 星期一 下午2点半",
        "二〇二六年三月九日 14时30分",
        "２０２６年３月９日１４：３０",
        "March 9, 2026 2:30 PM",
        "09.03.2026 14:30",
        46090.6041667,
    ],
)
def test_a_date_with_no_zone_is_given_none(spelled):
    assert parse_date(spelled) == NAIVE


@pytest.mark.parametrize("spelled", ["yesterday", "3月9日", "March 2026", "14:30", "2026-02-30", "42", "9" * 500])
def test_what_names_no_day_is_not_guessed(spelled):
    assert parse_date(spelled) is None
    assert not is_ambiguous(spelled)


def test_day_and_month_need_an_order_only_when_both_could_be_either():
    assert is_ambiguous("03/04/2026")
    assert parse_date("03/04/2026", "dmy") == datetime(2026, 4, 3)
    assert parse_date("03/04/2026", "mdy") == datetime(2026, 3, 4)
    assert parse_date("13/04/2026") == parse_date("04/13/2026") == datetime(2026, 4, 13)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789-/:.+ TZGMeapr年月日时点半十下午", max_size=30))
def test_any_text_gives_a_date_that_can_be_written_or_none(text):
    found = parse_date(text)
    assert found is None or datetime.fromisoformat(found.isoformat()) == found
