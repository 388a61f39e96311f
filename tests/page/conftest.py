import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import MORNING, serving

# The first request of each kind may have to compile kernels.
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        pytest.exit("these tests need Chromium on the PATH; on Debian, apt-get install chromium", 1)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def site():
    with serving() as site:
        site.write("/articles", MORNING)
        yield site


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script throws, the policy blocks anything, or a request leaves the site."""
    contexts, faults = [], []

    def open_page(site, path="/", locale="en-GB", width=1280):
        context = browser.new_context(locale=locale, timezone_id="UTC", viewport={"width": width, "height": 800})
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.goto(site.url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
