"""One headless Chromium for all these tests, which is found on PATH or named by CLEARWAY_CHROMIUM.

Drawing in software is slow, so all tests share two tabs, and those that read only the panel get the one with no WebGL.
"""

import os
import shutil

import pytest
from export_support import run
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
DESK = {"width": 860, "height": 420}
PHONE = {"width": 360, "height": 640}


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CLEARWAY_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH, and CLEARWAY_CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET + SOFTWARE_GL)


class Tab:
    def __init__(self, browser, *, draws, **options):
        self.page = browser.new_page(offline=True, reduced_motion="reduce", **options)
        self.page.set_default_timeout(120_000)
        self.draws = draws
        self.faults = []
        self.address = None
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", self.note)
        self.page.on("request", lambda request: request.url != self.address and self.faults.append(request.url))
        if not draws:
            self.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")

    def note(self, message):
        if message.type == "error" and (self.draws or "WebGL" not in message.text):
            self.faults.append(message.text)

    def lend(self, folder):
        """Yields a function that opens the page for some arguments. That must ask for nothing, and report no error."""
        files = (folder / f"page{number}.html" for number in range(100))

        def open_page(*arguments, fragment="", command="view"):
            file = next(files)
            run(command, *arguments, "-o", file)
            self.address = file.as_uri()
            self.page.goto(self.address + fragment)
            return self.page

        self.faults.clear()
        yield open_page
        assert self.faults == []


@pytest.fixture(scope="session")
def desk(browser):
    return Tab(browser, draws=True, viewport=DESK)


@pytest.fixture(scope="session")
def phone(browser):
    return Tab(browser, draws=False, viewport=PHONE, has_touch=True)


@pytest.fixture
def show(desk, tmp_path):
    yield from desk.lend(tmp_path)


@pytest.fixture
def show_panel(phone, tmp_path):
    yield from phone.lend(tmp_path)
