"""Draws docs/page.png from the example articles: python -m tests.page.screenshot"""

import io
import shutil

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.serving import EXAMPLES, serving

with serving() as site, sync_playwright() as playwright:
    site.post("/files", data=EXAMPLES.read_bytes()).raise_for_status()
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
    page = browser.new_page(locale="en-GB", timezone_id="Asia/Shanghai", viewport={"width": 1200, "height": 700})
    page.goto(f"{site.url}/#has=update")
    page.locator("#list .row", has_text="化工厂").first.click()
    page.locator("#story .timeline").wait_for()
    page.mouse.move(0, 0)
    picture = (
        Image.open(io.BytesIO(page.screenshot())).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    )
    picture.save(EXAMPLES.parents[1] / "docs" / "page.png", optimize=True)
