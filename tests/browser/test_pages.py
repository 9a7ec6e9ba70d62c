import re
import shlex
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from lessonproof.language.text import turkish

STUDENTS_PAGES = ["feedback", "marked", "broken file"]
PAGES = ["lesson", "fixed", "folder", "seeds", "class", *STUDENTS_PAGES]
CONTROLS = "a, summary, button"
# Only a lesson's listings and tables, and the table of a class, may scroll within their own frame.
TOO_WIDE = """width => [...document.querySelectorAll("body *")]
    .filter(one => !one.closest("article pre, .markdown, .wide"))
    .filter(one => one.getBoundingClientRect().right > width || one.scrollWidth > width)
    .map(one => one.outerHTML.slice(0, 80))"""


def press(page, target):
    """As this screen's user would."""
    if page.evaluate("navigator.maxTouchPoints"):
        target.tap()
    else:
        target.click()


def tab_to(page, selector):
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the Tab key does not reach {selector}")


def dead_links(page):
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    links = [urlsplit(one) for one in page.eval_on_selector_all("a", "all => all.map(one => one.href)")]
    return [
        link.geturl()
        for link in links
        if not Path(url2pathname(link.path)).is_file() or (link.fragment and ids.count(link.fragment) != 1)
    ]


def foreign_phrases(page, language):
    """Messages of the catalogue that stand on the page in the other language."""
    page.evaluate("document.querySelectorAll('code, .copy pre').forEach(one => one.remove())")
    text = re.sub(r"\w+\(.*|\S+\.py.*|--\w+", "", page.inner_text("body"))  # Calls, Python's words, options.
    words = {"en": set(turkish()), "tr": set(turkish().values())}
    foreign = (words["en"] | words["tr"]) - words[language]
    present = (phrase for phrase in foreign if len(phrase) > 3 and phrase in text)
    return [phrase for phrase in present if re.search(rf"\b{re.escape(phrase)}(?!\w)", text)]


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("language", ["en", "tr"])
def test_a_page_fits_its_screen_its_links_lead_somewhere_and_it_speaks_one_language(visit, name, language):
    page = visit(name)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    width = page.viewport_size["width"]
    assert page.evaluate(TOO_WIDE, width) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert dead_links(page) == []
    assert bool(page.locator("a").count()) == (name not in STUDENTS_PAGES)
    assert page.get_attribute("html", "lang") == language and foreign_phrases(page, language) == []


@pytest.mark.parametrize("name", ["lesson", "seeds", "class", "feedback"])
@pytest.mark.parametrize("language", ["en", "tr"])
def test_the_tab_key_reaches_each_control_and_no_number(visit, name):
    page = visit(name)
    page.evaluate("window.reached = new Set(); addEventListener('focusin', one => reached.add(one.target))")
    for _ in range(page.locator(f"{CONTROLS}, pre, .markdown, .wide").filter(visible=True).count()):
        page.keyboard.press("Tab")
    missed = "all => all.filter(one => one.checkVisibility() && !reached.has(one)).map(one => one.outerHTML)"
    assert page.eval_on_selector_all(CONTROLS, missed) == []
    assert not page.evaluate("[...reached].some(one => one.matches('.n'))")


def test_the_keyboard_walks_through_the_findings_and_back(visit):
    page = visit("lesson")
    total = page.locator(".findings a").count()
    assert total > 1
    tab_to(page, "#to-f1")
    for number in range(1, total + 1):
        if number > 1:
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator(f"#f{number}:target")).to_be_in_viewport()
    tab_to(page, "[rel=prev]")
    page.keyboard.press("Enter")
    tab_to(page, f"[href='#to-f{total - 1}']")
    page.keyboard.press("Enter")
    expect(page.locator(f"#to-f{total - 1}")).to_be_focused()


def test_a_finding_is_seen_with_its_number_and_the_number_gives_its_source(visit):
    page = visit("lesson")
    press(page, page.locator(".findings .error a", has_text="0.1344").first)
    number = page.locator("pre .wrong", has_text="0.1344")
    expect(number).to_be_in_viewport()
    shown = "one => getComputedStyle(one, '::before').content"
    assert number.evaluate(shown) == "none"
    press(page, number)
    assert "0.9560" in number.evaluate(shown)
    press(page, page.locator(":target [rel=next]"))
    expect(page.locator(".stop:target")).to_contain_text("0.8474")


def test_old_and_new_are_side_by_side_where_there_is_room(visit):
    page = visit("fixed")
    old, new = (page.locator(f".change {tag}").first.bounding_box() for tag in ("del", "ins"))
    assert (old["y"] == new["y"]) == (page.viewport_size["width"] > 640)
    press(page, page.locator(".asked a").first)
    expect(page.locator(".n.wrong:focus")).to_be_in_viewport()


def test_the_keyboard_reaches_a_numbers_source(visit):
    page = visit("lesson")
    tab_to(page, ".state summary:has(.wrong)")
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".n.wrong:focus")).to_be_in_viewport()


def test_feedback_opens_on_the_mistake_and_its_code_is_copied_whole(visit):
    page = visit("feedback")
    expect(page.locator(".mistake .message").first).to_be_in_viewport()
    tab_to(page, "button")
    page.keyboard.press("Enter")
    code = page.locator(".copy pre").first.text_content()
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    assert page.input_value("textarea").strip() == code.strip() and "def reproduce" in code


def test_the_class_page_opens_on_who_needs_attention_and_feedback_leads_nowhere(visit, pages):
    page = visit("class")
    link = page.locator("#attention a", has_text="Bozuk")
    expect(link).to_be_in_viewport()
    expect(page.locator(".rule summary")).to_have_text([re.compile(r"DO9: .* 1")])
    press(page, link)
    expect(page).to_have_url(pages["broken file"].as_uri())
    expect(page.get_by_role("link")).to_have_count(0)


def test_a_changed_grade_leads_to_its_mark(visit):
    page = visit("class")
    press(page, page.locator("#changes a", has_text="20/20 → 17,5/20"))
    expect(page.locator(".score b")).to_have_text("17,5 / 20")
    expect(page.locator("#marks")).to_contain_text("20/20")
    expect(page.locator("#marks .comment", has_text="<b>Çağla")).to_be_in_viewport()


def test_the_replay_command_gives_the_same_result(browser, pages, cli):
    page = browser.new_page()
    page.goto(pages["feedback"].as_uri())
    _, command, _, *options = shlex.split(page.locator(".copy pre").last.inner_text())
    replayed = cli(command, pages["submission"], *options).out
    assert page.inner_text(".score b").replace(" ", "") + " (" in replayed
    assert all(line in replayed for line in page.inner_text(".message").splitlines())
    page.close()


def test_the_replay_command_is_copied_whole_and_wraps_only_between_words(visit, pages):
    page = visit("feedback")
    press(page, page.locator(".command button"))
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    command = f"lessonproof grade '{pages['submission'].name}' --seed 7 --part data --lang tr"
    assert page.input_value("textarea").strip() == command
    words = page.locator(".command span").all()
    assert len({word.bounding_box()["height"] for word in words if len(word.inner_text()) < 20}) == 1


def test_the_claims_come_first_and_like_figures_share_an_axis(visit):
    page = visit("seeds")
    claim, plot = page.locator(".claims li").first, page.locator(".plot").first
    expect(claim).to_be_in_viewport()
    assert claim.bounding_box()["y"] < plot.bounding_box()["y"]
    lower, higher = (plot.locator(".own").nth(place).bounding_box()["x"] for place in (0, 1))
    assert lower < higher and plot.locator(".ticks").count() == 1
