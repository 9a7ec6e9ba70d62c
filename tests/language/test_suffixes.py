import pytest

from lessonproof.language.suffixes import attach, english_ordinal, resuffix, said_last
from lessonproof.language.words import find_words, in_words


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0,7817’dir", "0,8060’tır"),
        ("3’tür", "101’dir"),
        ("137’sini", "49’unu"),
        ("76,6’ya", "77,8’e"),
        ("24’ünde", "16’sında"),
        ("2’den", "0,7000’den"),
        ("0,50’yi", "0,500’ü"),
        ("5’ti", "6’ydı"),
        ("9’luk", "1.000.000’luk"),
        ("40’tan", "1,0’dan"),
        ("7’nci", "4’üncü"),
        ("61’deki", "30’daki"),
        ("8’le", "20’yle"),
        ("5’in", "2’nin"),
        ("1.260’tır", "12.000’dir"),
    ],
)
def test_a_suffix_follows_the_last_spoken_word(old, new):
    (old_number, old_suffix), (new_number, new_suffix) = old.split("’"), new.split("’")
    assert resuffix(old_suffix, said_last(old_number), said_last(new_number)) == [new_suffix]


def test_a_suffix_with_two_meanings_needs_its_sentence():
    assert resuffix("i", "beş", "altı") == ["sı", "yı"]
    assert resuffix("i", "beş", "altı", partitive=True) == ["sı"]
    assert resuffix("i", "beş", "altı", partitive=False) == ["yı"]
    assert resuffix("i", "beş", "dokuz") == ["u"]
    assert resuffix("xyz", "beş", "dokuz") == []


def test_endings_of_words_and_ordinals():
    assert [attach("on dört", "ü"), attach("dört", "te"), attach("dört", "")] == [
        "on dördü",
        "dörtte",
        "dört",
    ]
    assert [english_ordinal(n) for n in (1, 2, 3, 4, 11, 22, 113)] == [
        "st",
        "nd",
        "rd",
        "th",
        "th",
        "nd",
        "th",
    ]


@pytest.mark.parametrize("language", ["en", "tr"])
def test_a_number_in_words_reads_back(language):
    for number in [*range(130), 999, 1000, 1001, 2400, 31_415]:
        assert [word.value for word in find_words(in_words(number, language), language)] == [number]
