// Volume by verdict. It follows the search and the outlet, and a click on a bar narrows the list to that time.

import { get } from "./api.js";
import { byId, el, fill, latestOnly } from "./dom.js";
import { choice, period } from "./filters.js";
import { go, picked, route } from "./route.js";
import { clock, date } from "./times.js";
import { number, say } from "./words.js";

const VERDICTS = ["new", "update", "duplicate"];
const SPANS = { day: 24, week: 168, all: null };
const fetchVolume = latestOnly((values) => get("volume", values));

let span = "day";

export async function loadChart() {
  const volume = await fetchVolume({ ...picked(["q", "outlet"]), hours: SPANS[span], offset: -new Date().getTimezoneOffset() });
  if (!volume) return;
  const { bars, seconds } = volume;
  const highest = Math.max(1, ...bars.map(total));
  byId("volume").hidden = !bars.length;
  fill(byId("spans"), Object.keys(SPANS).map((name) => choice(say(name), name === span, () => loadChart((span = name)))));
  drawLegend(bars);
  fill(
    byId("chart"),
    el("span.highest", null, number(highest)),
    el("div.bars", { role: "group", "aria-label": say("chart"), onpointerleave: () => drawLegend(bars) },
      bars.map((bar) => column(bar, seconds, highest))),
    el("div.axis", null, ticks(bars, seconds)),
  );
}

const total = (bar) => bar.new + bar.update + bar.duplicate;

function drawLegend(bars) {
  const sum = (verdict) => bars.reduce((articles, bar) => articles + bar[verdict], 0);
  fill(byId("legend"), VERDICTS.map((verdict) => el(`span.key.${verdict}`, null, say(verdict), el("b", null, number(sum(verdict))))));
}

function column(bar, seconds, highest) {
  const [since, until] = [0, seconds].map((offset) => new Date(Date.parse(bar.start) + 1000 * offset).toISOString());
  const isChosen = route().since === since && route().until === until;
  const title = [period(since, until), ...VERDICTS.map((verdict) => `${say(verdict)} ${bar[verdict]}`)].join("\n");
  const parts = VERDICTS.filter((verdict) => bar[verdict]).map((verdict) => {
    const part = el(`i.${verdict}`);
    part.style.height = `${(100 * bar[verdict]) / highest}%`;
    return part;
  });
  // By their latest news, the stories of that time would show times hours after it.
  const onclick = () => go(isChosen ? { since: null, until: null } : { since, until, order: route().order ?? "started" });
  return el("button", { title, tabindex: -1, "aria-pressed": String(isChosen), onclick, onpointerenter: () => drawLegend([bar]) }, parts);
}

/** A few labels, on round local times. */
function ticks(bars, seconds) {
  const local = (bar) => Date.parse(bar.start) / 1000 - 60 * new Date().getTimezoneOffset();
  const rounds = [0.25, 0.5, 1, 2, 3, 6, 12, 24, 48, 96, 168, 336, 672, 2016, 4032, 8736, 43680].map((hours) => 3600 * hours);
  const every = rounds.find((round) => round % seconds === 0 && bars.length * seconds <= 6 * round);
  return bars.map((bar, i) => {
    if (local(bar) % every !== 0) return null;
    const tick = el("span", null, local(bar) % 86400 ? clock(bar.start) : date(bar.start));
    tick.style.left = `${(100 * i) / bars.length}%`;
    return tick;
  });
}
