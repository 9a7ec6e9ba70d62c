"""Reading and writing numerals and number words."""

import unicodedata
from decimal import Decimal
from fractions import Fraction

import pytest
from babel.numbers import format_decimal, parse_decimal
from hypothesis import given
from hypothesis import strategies as st

from lessonproof.kit import quick
from lessonproof.language.numerals import Numeral, find_numerals, parse_numeral
from lessonproof.language.words import find_words


@quick(100)
@given(digits=st.integers(-(10**9), 10**9), places=st.integers(0, 4), language=st.sampled_from(["tr", "en"]))
def test_numerals_agree_with_babel(digits, places, language):
    pattern = "#,##0" + "." * bool(places) + "0" * places
    text = format_decimal(Decimal(digits).scaleb(-places), pattern, locale=language)
    (numeral,) = find_numerals(f"({text}’dir.)", language)
    assert numeral.value == parse_decimal(text, locale=language, strict=True)
    assert numeral.respell(numeral.value) == text


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("0,7817’dir, 201.600'e ve +1,99, −0,5", "tr", "0.7817 201600 1.99 -0.5"),
        ("DO9. M27/K06, 756/252/252 ve [0, 1], 40 m³", "tr", "756 252 252 0 1 40"),
        ("0.7817 ile 0.407", "tr", "0.7817 0.407"),
        ("top-61, 10-20, 1,260.5, 1e-9 and v1.2", "en", "61 10 20 1260.5 1e-9"),
        ("$1.260{,}5$, –0,25 –3 abone– 4–5", "tr", "1260.5 -0.25 3 4 5"),
        ("on 25.12.2026", "en", "25 12 2026"),
        ("[1,2,300] alfa=0 -> -1.5", "code", "1 2 300 0 -1.5"),
    ],
)
def test_numerals_in_text(text, language, values):
    assert [numeral.value for numeral in find_numerals(text, language)] == list(map(Fraction, values.split()))


@pytest.mark.parametrize(
    ("like", "value", "right"),
    [
        ("0,0318", Fraction(8, 252), "0,0317"),
        ("+1,99", 2.005001, "+2,01"),
        ("−0{,}5", -0.75, "−0{,}8"),
        ("1.313", 20000, "20.000"),
        ("1e-9", 3.1e-7, "3e-07"),
    ],
)
def test_a_right_value_is_spelled_like_the_wrong_one(like, value, right):
    assert parse_numeral(like, "tr").respell(value) == right


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("altı abone, on dokuz kat, on dokuzda", "tr", [6, 19, 19]),
        ("İKİ ALTI Üçü yedisi dördü sıfırdır", "tr", [2, 6, 3, 7, 4, 0]),
        (unicodedata.normalize("NFD", "İki, üç"), "tr", [2, 3]),
        ("altında ikinci üçüncü önce uç", "tr", []),
        ("iki yüz elli\niki, bin üç yüz on üç, üç dört", "tr", [252, 1313, 3, 4]),
        ("Twenty-one of two hundred, often", "en", [21, 200]),
    ],
)
def test_number_words(text, language, values):
    assert [word.value for word in find_words(text, language)] == values


def test_a_number_word_with_an_e_is_not_respelled_with_an_exponent():
    assert Numeral("sekiz", Fraction(8), 0).respell(4) == "4"
    assert Numeral("8e3", Fraction(8000), -3).respell(4000) == "4e+03"
