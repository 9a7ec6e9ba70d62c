"""Compares the words of a sentence with the labels that code gives its figures."""

import re
import unicodedata
from functools import lru_cache

STEM = 3  # A shorter label must be repeated exactly.
# Code is often in English, or abbreviated, where the prose is not. Each line is one idea.
GLOSSARY = """
train egitim egt
test sinama held
validation val valid dogrulama
accuracy acc accurate score skor dogruluk dogrulug basarim
precision kesinlik kesinlig
recall duyarlilik duyarlilig sensitivity
mean average avg ortalama ort
median ortanca medyan
std deviation stdev pstdev sapma
max maximum largest highest biggest longest buyuk buyug
min minimum smallest lowest shortest kucuk kucug
error err errors wrong mistake misclassified hata yanlis yanil
loss kayip kaybi
depth derinlik derinlig
leaves leaf yaprak yaprag
seed tohum rng
baseline taban
threshold esik esig
total sum toplam
missing isna isnull nan eksik eksig
correlation corr korelasyon
rows row len shape samples satir
best iyi
negative fn miss misses missed negatif kacan kacir
positive fp alarm pozitif
#1 one single tek
"""
IDEAS = {word: line.split()[0] for line in GLOSSARY.strip().split("\n") for word in line.split()}
FILLERS = """a an and are as at be by for from has have in is it its of on or our so that the this
to was we with
bir bu da de icin ile ise ve print round format float int str dtype name np pd df self array int64 float64"""
IGNORED = frozenset(FILLERS.split())


@lru_cache(maxsize=65536)
def plain(word: str) -> str:
    """The word without case or accents, since code often spells Turkish that way."""
    letters = unicodedata.normalize("NFKD", word.replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).lower()


@lru_cache(maxsize=65536)
def idea(word: str) -> str:
    """The glossary's name for a plain word under any ending, or else the word."""
    stems = (word[:size] for size in range(len(word), STEM, -1))
    return IDEAS.get(word) or next((IDEAS[stem] for stem in stems if stem in IDEAS), word)


def labels_in(text: str) -> list[str]:
    """The words of printed text or of code, with `snake_case` and `CamelCase` taken apart."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", text))
    words = map(plain, re.findall(r"[^\W\d_]+[0-9]*", parted))
    return [label for word in words if word not in IGNORED for label in forms_of(word)]


def forms_of(word: str) -> tuple[str, ...]:
    """The word's name in the glossary. A form such as `testing` is added too, with `=` to match exactly."""
    return (idea(word),) if word in IDEAS or idea(word) == word else (idea(word), f"={word}")


def number_label(value: float) -> str:
    """A number can be a label too: the key of a table's row."""
    return f"#{value:g}"


@lru_cache(maxsize=65536)
def likeness(label: str, word: str) -> float:
    """1 if one is the other with an ending, less if they only share a stem, and else 0."""
    shorter = min(len(label), len(word))
    if shorter < STEM or label[0] in "#=":
        return label == word
    shared = next((place for place in range(shorter) if label[place] != word[place]), shorter)
    # A Turkish ending may change the last letter, as in `yaprak` and `yaprağı`.
    if shared == shorter or shared >= max(shorter - 1, STEM + 2):
        return 1
    return 0.6 if shared > STEM or shared >= shorter - 2 >= STEM else 0


def words(listed: str) -> re.Pattern[str]:
    """A pattern for any of these plain words. `_` stands for a space."""
    return re.compile(r"\b(?:" + "|".join(part.replace("_", " ") for part in listed.split()) + r")\b")


def folded(name: str) -> str:
    """Without case, accents, spaces or punctuation."""
    bare = unicodedata.normalize("NFKD", name.replace("ı", "i")).casefold()
    return "".join(char for char in bare if char.isalnum())
