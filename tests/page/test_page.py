import json
from pathlib import Path

from playwright.sync_api import expect

from tests.serving import DRUG, EXAMPLES, FERRY, FERRY_TOLL, LIBRARY, serving, unrelated

F, D, L = FERRY["title"], DRUG["title"], LIBRARY["title"]


def titles(page):
    return page.locator("#list h3")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_a_story_opens_as_a_timeline_and_two_articles_compare(visit, site):
    page = visit(site)
    expect(titles(page)).to_have_text([L, F, D])
    titles(page).nth(1).click()
    story = page.locator("#story")
    expect(story).to_contain_text("Harbour Wire was first, 6 min ahead of Meridian")
    expect(story.locator("li.duplicate")).to_have_count(0)
    story.get_by_text("1 copy").click()
    expect(story.locator("li.duplicate")).to_contain_text("Meridian")
    press(story.locator("li.update"), "Compare")
    expect(page.locator("dialog article.b .own")).to_have_text("Police have detained the captain.")
    expect(page.locator("dialog article.b mark.figure").first).to_contain_text("seven")


def test_search_filters_and_the_chart_narrow_the_list(visit, site):
    page = visit(site, locale="zh-CN")
    page.get_by_label("搜索").fill("实体瘤")
    expect(titles(page)).to_have_text([D])
    expect(page.locator("#list mark")).to_have_text("实体瘤")
    page.go_back()
    press(page, "有进展")
    expect(titles(page)).to_have_text([F])
    page.go_back()
    expect(titles(page)).to_have_count(3)
    page.locator(".bars button").last.click()
    expect(titles(page)).to_have_text([L])
    press(page, "English")
    expect(page.locator("#live")).to_have_text("Live")
    expect(titles(page)).to_have_text([L])


def test_news_arrives_live_but_never_moves_a_scrolled_list(visit, site):
    page = visit(site)
    expect(titles(page)).to_have_count(3)
    *earlier, last = unrelated(31, lambda n: f"2026-03-09T11:{n:02}:00Z")
    site.write("/articles", earlier)
    expect(titles(page)).to_have_count(33)
    titles(page).last.scroll_into_view_if_needed()
    site.write("/articles", last)
    expect(page.locator("#fresh")).to_have_text("↑ 1 story with news")
    expect(titles(page)).to_have_count(33)
    page.locator("#fresh").click()
    expect(titles(page).first).to_have_text(last["title"])


def test_merge_split_and_export(visit, site):
    page = visit(site)
    titles(page).first.click()
    press(page, "Merge with…")
    page.locator("dialog").get_by_label("Search").fill("ferry")
    expect(page.locator("dialog label")).to_have_count(1)
    page.locator("dialog label", has_text=F).click()
    press(page.locator("dialog"), "Merge")
    expect(titles(page)).to_have_text([F, D])
    press(page.locator("#story li", has_text="Merged in"), "Split out")
    press(page.locator("dialog"), "Split out")
    expect(titles(page)).to_have_text([L, F, D])
    expect(page.locator("#story h1")).to_have_text(L)
    page.get_by_label("More").click()
    with page.expect_download() as download:
        press(page, "Export corrections as labels")
    lines = Path(download.value.path()).read_text("utf-8").splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["f1", "f2", "f3", "l1"]


def test_reasons_are_in_chinese_on_the_chinese_page(visit, site):
    site.post("/files", data=EXAMPLES.read_bytes())
    reasons = {
        reason for n in range(site.read("/status")["articles"]) for reason in site.read(f"/articles/{n}")["reasons"]
    }
    page = visit(site, locale="zh-CN")
    draw = "async r => [...(await import('./page/reasons.js')).reasonList(r).children].map(li => li.textContent)"
    assert reasons
    assert reasons & set(page.evaluate(draw, list(reasons))) == set()


def test_markup_and_script_links_do_nothing(visit, site):
    # Escaped once, it survives the server's removal of markup and reaches the page as a tag.
    markup = "&lt;img src=x onerror=alert(1)&gt; <script>alert(2)</script>"
    article = {"title": f"Planted {markup}", "text": f"Words {markup}", "source": markup, "url": "javascript:alert(3)"}
    story = site.write("/articles", [article, article | {"id": "copy", "source": "Other"}])[0]["story"]
    page = visit(site, f"/#story={story}&q=Planted&outlet=Other")
    expect(page.locator("#story h1")).to_have_text("Planted <img src=x onerror=alert(1)>")
    page.locator("#story h1").click()
    press(page.locator("#story"), "Compare")
    expect(page.locator("dialog article.b")).to_contain_text("<img src=x")
    expect(page.locator("main img, main script, dialog img, a[href^=javascript]")).to_have_count(0)


def test_another_sites_page_can_neither_read_nor_write(browser, site):
    attempts = """async url => {
        await fetch(`${url}/articles`, {method: "POST", mode: "no-cors", body: '{"title": "Planted"}'}).catch(() => {});
        return fetch(`${url}/stories`).then(() => "read", () => "refused");
    }"""
    with serving() as other, browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(other.url)
        assert page.evaluate(attempts, site.url) == "refused"
        assert page.evaluate(attempts, other.url) == "read"
        assert (site.titles(q="Planted"), other.titles(q="Planted")) == ([], ["Planted"])


def test_a_pasted_article_is_traced_with_its_marks_in_place(visit, site):
    page = visit(site, "/#view=trace")
    page.locator("#trace textarea").fill(f"🚢🚢 Quite other opening words. {DRUG['text']}")
    press(page.locator("#trace"), "Trace")
    expect(page.locator(".sentence.source0")).to_have_text(DRUG["text"] + "1")
    page.get_by_text("Open its story").click()
    expect(page.locator("#story h1")).to_have_text(D)


def test_a_phone_shows_one_pane_and_never_scrolls_sideways(visit, site):
    site.write("/articles", FERRY_TOLL | {"id": "long", "source": "W" * 200, "text": FERRY_TOLL["text"] + "x" * 300})
    page = visit(site, width=360)
    overflows = "[document.body, ...document.querySelectorAll('#column, #story')].some(e => e.scrollWidth > 360)"
    titles(page).nth(1).click()
    expect(page.locator("#story h1")).to_be_visible()
    expect(page.locator("#list")).to_be_hidden()
    assert not page.evaluate(overflows)
    press(page, "← Stories")
    expect(page.locator("#list")).to_be_visible()
    assert page.locator("#menu").bounding_box()["y"] < page.locator("#views").bounding_box()["y"] + 10


def test_signing_in_adding_a_file_and_the_reference(visit):
    with serving("a-long-secret-for-tests") as site:
        page = visit(site)
        page.get_by_label("Token", exact=True).fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_have_text("That is not the token.")
        page.get_by_label("Token", exact=True).fill("a-long-secret-for-tests")
        page.keyboard.press("Enter")
        expect(page.locator("#list")).to_contain_text("No articles yet")
        page.locator("#file").set_input_files(EXAMPLES)
        expect(page.locator("#list")).to_contain_text(L)
        page.goto(site.url + "/docs")
        expect(page.locator("#reference")).to_contain_text("POST /articles")
