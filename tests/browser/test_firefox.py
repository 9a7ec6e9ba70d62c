"""Layout, focus and the clipboard in Firefox. Playwright cannot drive a stock one, so Selenium does."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

TOO_WIDE = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"
IN_VIEW = "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.top < innerHeight"


@pytest.fixture(scope="session")
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    assert program and driver, "these tests need firefox and geckodriver on PATH"
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


@pytest.fixture(params=[390, 1280])
def window(request, firefox):
    size = {"width": request.param, "height": 800}
    firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport=size)
    assert firefox.execute_script("return innerWidth") == request.param
    return firefox


def find(window, selector):
    return window.find_element(By.CSS_SELECTOR, selector)


@pytest.mark.parametrize("language", ["en", "tr"])
def test_each_page_fits_its_screen(window, pages):
    for name, path in pages.items():
        if path.suffix == ".html":
            window.get(path.as_uri())
            window.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
            assert window.execute_script(TOO_WIDE) == 0, name


def test_the_keyboard_walks_through_the_findings(window, pages):
    window.get(pages["lesson"].as_uri())
    find(window, "#to-f1").send_keys(Keys.ENTER)
    webdriver.ActionChains(window).send_keys(Keys.TAB, Keys.ENTER).perform()
    assert window.execute_script(IN_VIEW, find(window, "#f2:target"))


def test_a_question_leads_to_its_number_which_gives_its_source(window, pages):
    window.get(pages["fixed"].as_uri())
    find(window, ".asked a").click()
    number = find(window, ".n.wrong:focus")
    assert window.execute_script(IN_VIEW, number)
    assert "9560" in window.execute_script("return arguments[0].title", number)
    assert (
        window.execute_script("return getComputedStyle(arguments[0], '::before').position", number) == "fixed"
    )


def test_a_students_code_is_copied_whole(window, pages):
    window.get(pages["feedback"].as_uri())
    find(window, ".copy button").click()
    field = window.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    field.send_keys(Keys.CONTROL, "v")
    code = find(window, ".copy pre").get_property("textContent")
    assert field.get_property("value").strip() == code.strip() and "def reproduce" in code
