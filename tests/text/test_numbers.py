from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from namyab.text.numbers import CARDINALS, parse_number, persian_digits

WORDS = {n: word for word, n in reversed(CARDINALS.items())}


def spelled(n):
    for size, scale in ((10**9, "میلیارد"), (10**6, "میلیون"), (1000, "هزار")):
        if n >= size:
            head, rest = f"{spelled(n // size)} {scale}", n % size
            break
    else:
        rest = n % 100 if n >= 100 else n % 10 if n > 20 else 0
        head = WORDS[n - rest]
    return f"{head} و {spelled(rest)}" if rest else head


@given(st.integers(0, 10**12 - 1), st.sampled_from([" ", "", "\N{ZERO WIDTH NON-JOINER}"]))
def test_any_number_in_words_with_any_spacing(n, space):
    assert parse_number(spelled(n).replace(" ", space)) == n


@given(st.integers(0, 10**15), st.sampled_from(",٬،"))
def test_any_number_in_grouped_digits(n, separator):
    assert parse_number(persian_digits(f"{n:,}".replace(",", separator))) == n


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("هزار و ۳۳۶", 1336),
        ("دو و نیم میلیارد", 2_500_000_000),
        ("یک میلیون و نیم", 1_500_000),
        ("نیم میلیون", 500_000),
        ("دو هزار و ۵۰۰ میلیارد", 2_500 * 10**9),
        ("۲۸ هزار میلیارد و ۵۵۴ میلیون", 28 * 10**12 + 554 * 10**6),
        ("۳ هزار میلیارد و ۲۰۰ میلیارد", 3_200 * 10**9),
        ("يك ميليون و ٢٠٠ هزار ميليارد", 12 * 10**14),
        ("۱۰ میلیون ۷۰۰ هزار", 10_700_000),
        ("۳۲۰/۰۰۰", 320_000),
        ("۲/۵", "2.5"),
        ("۲٫۵", "2.5"),
        ("0.125", "0.125"),
        ("1.250 میلیارد", 1_250_000_000),
        ("63.000.000", 63_000_000),
        ("1,250.75", "1250.75"),
        ("شش دهم", "0.6"),
        ("دو و بیست و پنج صدم", "2.25"),
    ],
)
def test_mixed_numbers(text, number):
    assert parse_number(text) == Decimal(number)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "و",
        "دو سه میلیون",
        "دو هزار سه هزار",
        "دو و سه",
        "۲۲ و ۲۳",
        "1.250",
        "چند هزار",
        "پنج و",
        "9" * 40,
    ],
)
def test_what_is_not_one_number(text):
    assert parse_number(text) is None
