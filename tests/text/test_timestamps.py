from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import jdatetime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from namyab.text.timestamps import parse_timestamp

TEHRAN = ZoneInfo("Asia/Tehran")


@pytest.mark.parametrize(
    ("raw", "utc", "precision"),
    [
        ("۱۴۰۳-۰۱-۱۵T۱۰:۰۰:۰۰Z", "2024-04-03 10:00", "second"),
        ("1403/02/31 10:00", "2024-05-20 06:30", "minute"),
        ("١٤٠٣/٢/٣١", "2024-05-19 20:30", "day"),
        ("\N{RIGHT-TO-LEFT MARK}10:00 - 31/02/1403", "2024-05-20 06:30", "minute"),
        ("14030231", "2024-05-19 20:30", "day"),
        ("دوشنبه ۳۱ ارديبهشت ۱۴۰۳ - ۱۰:۰۰", "2024-05-20 06:30", "minute"),
        ("سه‌شنبه، ۱ خردادماه ۱۴۰۳ ساعت ۲:۱۵ ب.ظ", "2024-05-21 10:45", "minute"),
        ("۳۱ ثور ۱۴۰۳", "2024-05-19 20:30", "day"),
        ("۱۵ دی ۹۹", "2021-01-03 20:30", "day"),
        ("۲۰ مه ۲۰۲۴", "2024-05-19 20:30", "day"),
        ("1403/12/30", "2025-03-19 20:30", "day"),
        ("فروردین ۱۴۰۳", "2024-03-19 20:30", "month"),
        ("2024", "2023-12-31 20:30", "year"),
        ("2024-05-20T10:00:00", "2024-05-20 06:30", "second"),
        ("2018-07-21 08:00:00", "2018-07-21 03:30", "second"),  # Iran had summer time then
        ("2024-05-20 10:00:00.25+03:30", "2024-05-20 06:30:00.25", "second"),
        ("2024-05-20 10:00:00 -05", "2024-05-20 15:00", "second"),
        ("20240520T100000Z", "2024-05-20 10:00", "second"),
        ("Mon, 20 May 2024 10:00:00 IRST", "2024-05-20 06:30", "second"),
        ("20 May 2024 10:00:00 +0330", "2024-05-20 06:30", "second"),
        ("Mon, 20 May 24 10:00 EDT", "2024-05-20 14:00", "minute"),
        ("Mon May 20 10:00:00 +0000 2024", "2024-05-20 10:00", "second"),
        ("Mon May 20 2024 10:00:00 GMT+0330 (Iran Standard Time)", "2024-05-20 06:30", "second"),
        ("May 20th, 2024 at 12:05 AM", "2024-05-19 20:35", "minute"),
        ("5/20/2024", "2024-05-19 20:30", "day"),
        ("01.02.2024", "2024-01-31 20:30", "day"),
        ("45432", "2024-05-19 20:30", "day"),
        ("45432.5", "2024-05-20 08:30", "second"),
        ("1716199200", "2024-05-20 10:00", "second"),
        ("1716199200000", "2024-05-20 10:00", "second"),
    ],
)
def test_reads(raw, utc, precision):
    assert parse_timestamp(raw, TEHRAN) == (datetime.fromisoformat(f"{utc}Z"), precision)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("01/02/2024", "either way round"),
        ("99/01/15", "four digits"),
        ("1402/12/30", "day is out of range"),
        ("1445/09/23", "neither a Jalali nor a Gregorian"),
        ("15 Jan 1403", "needs a Gregorian year"),
        ("0001-01-01T00:00:00Z", "neither a Jalali nor a Gregorian"),
        ("2024-05-20 25:00", "hour"),
        ("دیروز", "no month"),
        ("", "expected a year"),
        ("1" * 500, "too long"),
    ],
)
def test_names_the_cause(raw, cause):
    with pytest.raises(ValueError, match=cause):
        parse_timestamp(raw, TEHRAN)


@given(st.dates(date(1930, 1, 1), date(2045, 1, 1)), st.sampled_from("0۰٠"), st.sampled_from("/-."))
def test_a_day_is_the_same_in_both_calendars(day, zero, separator):
    digits = {ord("0") + n: ord(zero) + n for n in range(10)}
    for written in (day, jdatetime.date.fromgregorian(date=day)):
        raw = separator.join(map(str, (written.year, written.month, written.day)))
        moment, _ = parse_timestamp(raw.translate(digits), TEHRAN)
        assert moment == datetime.combine(day, time(), TEHRAN).astimezone(UTC)


@given(st.text("0123456789۱۴:/-+ TZ.دیmay²", max_size=30))
def test_any_text_gives_a_moment_or_a_value_error(raw):
    try:
        moment, _ = parse_timestamp(raw, TEHRAN)
    except ValueError as error:
        assert "cannot read the date" in str(error)
    else:
        assert moment.tzinfo == UTC
