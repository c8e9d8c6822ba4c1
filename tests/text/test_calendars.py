from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from namyab.text.calendars import Calendar, describe, from_day, months, to_day, week


@given(st.dates(date(1930, 1, 1), date(2070, 1, 1)), st.sampled_from(Calendar))
def test_a_day_comes_back_and_lies_in_its_month_and_week(day, calendar):
    year, month, number = from_day(calendar, day)
    assert to_day(calendar, year, month, number) == day
    for start, end in (months(calendar, year, month), week(day)):
        assert start <= day <= end
    assert week(day)[0].strftime("%w") == "6"


def test_only_a_leap_year_has_esfand_30():
    assert to_day(Calendar.JALALI, 1403, 12, 30) == date(2025, 3, 20)
    with pytest.raises(ValueError):
        to_day(Calendar.JALALI, 1402, 12, 30)


@pytest.mark.parametrize(
    ("span", "words"),
    [
        (("2024-04-03", "2024-04-03"), "۱۵ فروردین ۱۴۰۳"),
        (("2024-03-20", "2025-03-20"), "سال ۱۴۰۳"),
        (("2024-01-01", "2024-12-31"), "سال ۲۰۲۴ میلادی"),
        (("2024-03-11", "2024-04-09"), "رمضان ۱۴۴۵"),
        (("2024-04-03", "2024-04-05"), "۱۵ فروردین ۱۴۰۳ تا ۱۷ فروردین ۱۴۰۳"),
    ],
)
def test_describe(span, words):
    assert describe(tuple(map(date.fromisoformat, span))) == words
