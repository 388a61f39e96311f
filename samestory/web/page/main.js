// Ties the views to the address, the keyboard and the server's version.

import { get, post, request } from "./api.js";
import { loadChart } from "./chart.js";
import { drawCompareView } from "./compare.js";
import { dialog } from "./dialog.js";
import { byId, el, onTyped, toast } from "./dom.js";
import { drawFilters, loadOutlets } from "./filters.js";
import { loadList, markSelected, refreshList, step } from "./list.js";
import { FILTERS, go, picked, query, route } from "./route.js";
import { loadStory } from "./story.js";
import { dateAndClock, timeNode } from "./times.js";
import { drawTraceView } from "./trace.js";
import { listed, number, say, switchLanguage, translatePage } from "./words.js";

const POLL_MILLISECONDS = 1500;
const [search, menu, file] = ["search", "menu", "file"].map(byId);

let status = null;
let filters = null;

async function navigate() {
  const { view = "", story, q = "" } = route();
  for (const name of ["newsroom", "compare", "trace"]) byId(name).hidden = name !== (view || "newsroom");
  for (const tab of byId("views").children) tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  document.body.classList.toggle("is-reading", Boolean(story) && !view);
  if (search.value.trim() !== q) search.value = q;
  markSelected();
  const before = filters;
  filters = String(query(picked(FILTERS)));
  if (filters !== before) drawFilters();
  await Promise.all([loadStory(), ...(filters === before ? [] : [loadList(), loadChart()])]);
}

const refresh = (insist) => Promise.all([refreshList(insist), loadChart(), loadStory(), loadOutlets()]);

async function poll() {
  let state;
  try {
    const now = await get("status");
    // The first status comes before the first list, so nothing that arrives between them is missed.
    if (!status) await Promise.all([navigate().catch(report), loadOutlets()]);
    else if (now.version !== status.version) await refresh();
    status = now;
    state = now.catching_up ? "indexing" : "live";
  } catch {
    state = "offline";
  }
  if (byId("live").className !== state) Object.assign(byId("live"), { className: state, textContent: say(state), title: say(state) });
  Object.assign(byId("problem"), { hidden: !status?.problem, textContent: status?.problem ?? "" });
  Object.assign(byId("notices"), { hidden: !status?.notices.length, textContent: `⚠ ${unreadNotices() || ""}` });
  setTimeout(() => requestAnimationFrame(poll), POLL_MILLISECONDS); // A hidden tab gets no frames, and so rests.
}

const unreadNotices = () => status?.notices.filter(({ time }) => Date.parse(time) > (localStorage.noticesRead ?? 0)).length;

function showNotices() {
  localStorage.noticesRead = Date.parse(status.notices[0].time);
  dialog("medium", say("notices"), status.notices.map(({ time, text }) => el("p", null, timeNode(time, dateAndClock), ` ${text}`)));
}

async function upload(chosen) {
  toast(say("reading", chosen.name));
  const { errors, ...counts } = await post(`files?${query({ name: chosen.name })}`, chosen);
  const tally = Object.entries(counts).filter(([, count]) => count).map(([name, count]) => `${say(name)} ${number(count)}`);
  toast([`${chosen.name}: ${listed(tally)}`, ...errors.slice(0, 2)].join("\n"), errors.length > 0);
  await refresh(true);
}

async function exportLabels() {
  const labels = await (await request("labels.jsonl")).blob();
  if (!labels.size) return toast(say("noLabels"));
  el("a", { href: URL.createObjectURL(labels), download: "labels.jsonl" }).click();
}

function onKey(event) {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target === search && event.key === "Enter") search.blur();
  if (isTyping || route().view) return;
  const action = { j: () => step(1), k: () => step(-1), "/": () => search.select(), Escape: () => go({ story: null }) }[event.key];
  if (action) action(event.preventDefault());
}

const report = (error) => toast(error.message, true);

translatePage();
drawCompareView();
drawTraceView();
byId("language").textContent = say("otherLanguage");
byId("language").addEventListener("click", switchLanguage);
byId("views").addEventListener("click", ({ target }) => "view" in target.dataset && go({ view: target.dataset.view }));
byId("add-file").addEventListener("click", () => file.click());
byId("notices").addEventListener("click", showNotices);
byId("labels").addEventListener("click", exportLabels);
file.addEventListener("change", () => upload(file.files[0]).finally(() => (file.value = "")));
menu.addEventListener("toggle", () => {
  const feed = new URL(`.${status?.feed ?? "/feed.atom"}`, location);
  for (const [name, value] of query(picked(["q", "outlet", "min_outlets", "has"]))) feed.searchParams.set(name, value);
  byId("feed").href = feed;
});
onTyped(search, () => go({ q: search.value.trim(), view: null, story: null }, Boolean(route().q)));
addEventListener("click", ({ target }) => target.closest("#menu > summary") || (menu.open = false));
addEventListener("keydown", onKey);
addEventListener("hashchange", navigate);
addEventListener("corrected", () => refresh(true));
addEventListener("unhandledrejection", ({ reason }) => report(reason));
poll();
