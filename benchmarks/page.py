"""How long the page and its requests take with 1,000 and with 100,000 articles stored.

    python -m benchmarks.page ../shared/data [FOLDER]

The two servers take turns, so that a slow minute costs both alike. A FOLDER keeps their states for another run.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

import orjson
import requests
from playwright.sync_api import Browser, sync_playwright

from benchmarks.corpora import Record, records

SIZES = (1_000, 100_000)
TARGET = 3
SAMESTORY = (sys.executable, "-m", "samestory")
KEEP_ALL = ("--keep", "999d")
TARGETED = {"a page of 50 stories": "/stories"}
OTHERS = {
    "stories by outlet count": "/stories?order=outlets",
    "one outlet's stories": "/stories?outlet=cls",
    "search, a name (英伟达)": "/stories?q=英伟达",
    "search, a very common word (公司)": "/stories?q=公司",
    "chart, 24 hours": "/volume?hours=24",
    "chart, everything": "/volume",
}


def flashes(data: Path) -> Iterator[Record]:
    """The corpus has three months. It is then told again a season later, long after the window has forgotten it."""
    corpus = records(data / "corpus" / "zh-flashes.jsonl.gz")
    for lap in count():
        for record in corpus:
            published = datetime.fromisoformat(record["published"]) + timedelta(days=92 * (lap - 1))
            yield record | {"id": f"{record['id']}/{lap}", "published": published.isoformat()}


@contextmanager
def served(data: Path, size: int, folder: Path) -> Iterator[str]:
    state = folder / f"{size}.db"
    if not state.exists():
        lines = b"\n".join(map(orjson.dumps, islice(flashes(data), size)))
        run = [*SAMESTORY, "run", "--state", state, *KEEP_ALL]
        subprocess.run(run, input=lines, stdout=subprocess.DEVNULL, check=True)
    started = time.perf_counter()
    serve = [*SAMESTORY, "serve", "--port", "0", "--state", state, *KEEP_ALL]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[2]
            while (status := requests.get(f"{url}/status").json())["catching_up"]:
                time.sleep(0.5)
            seconds = time.perf_counter() - started
            print(f"{status['articles']:,} articles in {status['stories']:,} stories, ready in {seconds:.1f} s")
            yield url
        finally:
            server.terminate()


def request_time(session: requests.Session, path: str, url: str) -> float:
    started = time.perf_counter()
    session.get(url + path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def load_time(browser: Browser, url: str) -> float:
    """From navigation, with an empty cache, until the list, the chart and the reading pane are all drawn."""
    drawn = "['#list .row', '.bars i', '#story .row'].every(s => document.querySelector(s)) && performance.now()"
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        return float(page.wait_for_function(drawn).json_value())


def compare(name: str, measure: Callable[[str], float], urls: list[str], rounds: int, has_target: bool) -> bool:
    small, large = map(median, zip(*([measure(url) for url in urls] for _ in range(rounds)), strict=True))
    is_met = large <= TARGET * small
    verdict = f"at most {TARGET}: {'met' if is_met else 'MISSED'}" if has_target else ""
    print(f"| {name} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} | {verdict} |", flush=True)
    return is_met or not has_target


def main(data: str, folder: str | None = None) -> bool:
    chromium = shutil.which("chromium") or sys.exit("this needs chromium on the PATH")
    with ExitStack() as stack:
        scratch = Path(folder or stack.enter_context(tempfile.TemporaryDirectory()))
        urls = [stack.enter_context(served(Path(data), size, scratch)) for size in SIZES]
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium)
        session = stack.enter_context(requests.Session())
        print(f"\n| median of | {SIZES[0]:,} | {SIZES[1]:,} | ratio | target |\n|---|---|---|---|---|")
        met = [compare("the whole page in Chromium", partial(load_time, browser), urls, 9, has_target=True)]
        for name, path in (TARGETED | OTHERS).items():
            met.append(compare(name, partial(request_time, session, path), urls, 31, name in TARGETED))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
