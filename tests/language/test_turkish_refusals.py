"""Help, and mistakes on the command line or in a ledger, in the reader's language."""

import subprocess
import sys

import pytest

CLAIM = '[[claim]]\nid = "a"\nholds = "%s"\nstatement = { en = "a", tr = "a" }'


@pytest.mark.parametrize("words", ["check --help --lang tr", "--lang tr check -h", "check --lang=tr -h"])
def test_help_is_turkish_when_that_is_asked_for(cli, words):
    out = cli(*words.split()).out
    assert out.startswith("kullanım: ") and "seçenekler:" in out and "--json DOSYA" in out
    assert "default" not in out and "show this" not in out
    assert cli("check", "--help").out.startswith("usage: ")


def test_help_follows_the_locale_and_commands_keep_their_names(cli, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "tr_TR")
    assert "check derslerin çıktısını" in " ".join(cli("--help").out.split())
    assert cli("--help", "--lang", "en").out.startswith("usage: ")


@pytest.mark.parametrize(
    "words, refusal",
    [
        ("", "şunlar eksik: KOMUT"),
        ("chek", "'chek' geçersiz"),
        ("check --nope", "tanınmayan argümanlar: --nope"),
        ("check --json", "--json: bir değer verilmeli"),
        ("check --jobs 0", "--jobs: '0': 1 ile 10000 arasında"),
        ("check --timeout x", "--timeout: geçersiz değer: 'x'"),
        ("check --timeout 0", "saniye sayısı olmalı"),
        ("grade --seed x", "negatif olmayan"),
        ("adopt a.md --force --update", "--force ile birlikte verilemez"),
    ],
)
def test_a_mistake_on_the_command_line(cli, words, refusal):
    called = cli("--lang", "tr", *words.split())
    assert called.status == 2 and refusal in called.err and called.err.endswith("(bkz. --help)\n")


def test_english_help_loads_no_catalogue():
    command = [sys.executable, "-X", "importtime", "-m", "lessonproof", "--help", "--lang", "en"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imported and "polib" not in imported and "msgspec" not in imported


@pytest.mark.parametrize(
    "table, refusal",
    [
        ('[observe]\nsplits = {}\nrule = "DO999"', "bilinmeyen ad: `DO999`"),
        ('[[paragraph]]\nid = "a"\nnumbers = [{ is = "1" }]', "`says` ile `word`"),
        (CLAIM % "1 / 0 > 1", "sıfıra bölüyor"),
        (CLAIM % "1 >", "bu bir ifade değil"),
        (CLAIM % "f(1) > 1", "`f` diye bir işlev yok"),
    ],
)
def test_a_mistake_in_a_ledger(cli, tmp_path, table, refusal):
    (tmp_path / "a.md").write_text("Bir ders.\n")
    (tmp_path / "a.ledger.toml").write_text(f'format = 2\ntitle = "a"\n{table}\n')
    assert refusal in cli("--lang", "tr", "check", "a.md").err
