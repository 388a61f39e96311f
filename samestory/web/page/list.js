// The list of stories. It refreshes in place, and never moves under someone who has scrolled down to read.

import { get } from "./api.js";
import { byId, el, fill, latestOnly } from "./dom.js";
import { afterTitle, coverage, prose } from "./parts.js";
import { FILTERS, go, noFilters, picked, route } from "./route.js";
import { date, dayName, isSameDay, timeNode } from "./times.js";
import { say } from "./words.js";

const PAGE = 50;
const [column, list, fresh, older] = ["column", "list", "fresh", "older"].map(byId);
const fetchStories = latestOnly((values) => get("stories", { ...picked(FILTERS), limit: PAGE, ...values }));

let stories = [];
let next = null;
let isLoading = false;
let rows = new Map(); // Story id -> { node, drawn }, so that an unchanged row keeps its focus and selection.

export async function loadList() {
  isLoading = true;
  const page = await fetchStories().finally(() => (isLoading = false));
  if (!page) return;
  rows.clear();
  show(page.stories, page.next);
  column.scrollTop = 0;
}

/** `insist` redraws a scrolled list too, as after a correction. */
export async function refreshList(insist = false) {
  if (isLoading && !insist) return;
  const holds = !insist && column.scrollTop > list.offsetTop;
  const page = await fetchStories({ limit: insist ? Math.min(500, Math.max(PAGE, stories.length)) : PAGE });
  if (!page) return;
  if (!holds) return show(page.stories, page.next, !insist);
  const known = new Map(stories.map((story) => [story.id, story.latest]));
  const count = page.stories.filter((story) => known.get(story.id) !== story.latest).length;
  fresh.textContent = say("fresh", count).replace(String(PAGE), `${PAGE}+`);
  fresh.hidden = !count;
}

async function loadOlder() {
  if (!next || isLoading) return;
  isLoading = true;
  const page = await fetchStories({ after: next }).finally(() => (isLoading = false));
  const wasWaiting = !fresh.hidden;
  if (page) show([...stories, ...page.stories.filter((story) => !rows.has(story.id))], page.next);
  fresh.hidden = !wasWaiting;
}

function show(shown, after, flashes = false) {
  [stories, next] = [shown, after];
  const order = route().order ?? "latest";
  const [nodes, kept] = [[], new Map()];
  stories.forEach((story, i) => {
    if (order !== "outlets" && !(i && isSameDay(story[order], stories[i - 1][order]))) {
      nodes.push(el("h2.day", null, dayName(story[order])));
    }
    const [drawn, before] = [JSON.stringify(story), rows.get(story.id)];
    const node = before?.drawn === drawn ? before.node : row(story, order);
    node.classList.toggle("arrived", flashes && rows.size > 0 && node !== before?.node);
    kept.set(story.id, { node, drawn });
    nodes.push(node);
  });
  const focused = document.activeElement;
  rows = kept;
  fill(list, nodes.length ? nodes : nothing());
  if (list.contains(focused)) focused.focus({ preventScroll: true });
  [fresh.hidden, older.hidden] = [true, !next];
  markSelected();
}

export function row(story, order) {
  const update = !route().q && story.last_update;
  const lead = afterTitle(story) ?? story.lead;
  const open = (event) => {
    if (event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    go({ story: story.id });
  };
  return el(
    "a.row",
    { href: `#story=${encodeURIComponent(story.id)}`, onclick: open },
    order === "outlets" ? timeNode(story.started, date) : timeNode(story[order]),
    el(
      "div",
      null,
      prose("h3", story.title),
      update ? prose("p.latest", news(update, story)) : lead && prose("p", lead),
      coverage(story),
    ),
  );
}

/** An update often keeps its story's title, and then that says nothing of what it brings. */
const news = (update, story) => (update.title === story.title && update.changes[0]?.text.replace(" -> ", " → ")) || update.title;

function nothing() {
  if (Object.values(picked(FILTERS)).some(Boolean)) {
    return el("div.nothing", null, el("p", null, say("nothingFound")), el("button", { onclick: () => go(noFilters) }, say("clear")));
  }
  return el(
    "div.nothing",
    null,
    el("h2", null, say("nothingYet")),
    el("p", null, say("howToStart")),
    el("code", null, "samestory serve feeds.opml --state news.db"),
    el("button.primary", { onclick: () => byId("file").click() }, say("addFile")),
  );
}

export function markSelected() {
  const selected = route().story;
  for (const [id, { node }] of rows) node.ariaCurrent = id === selected ? "true" : null;
}

/** Opens the story `by` rows below the open one. */
export function step(by) {
  const story = stories[stories.findIndex(({ id }) => id === route().story) + by];
  if (!story) return;
  go({ story: story.id }, Boolean(route().story));
  rows.get(story.id).node.scrollIntoView({ block: "nearest" });
}

fresh.addEventListener("click", loadList);
older.addEventListener("click", loadOlder);
column.addEventListener("scroll", () => column.scrollTop === 0 && !fresh.hidden && refreshList(), { passive: true });
new IntersectionObserver(([end]) => end.isIntersecting && loadOlder(), { root: column, rootMargin: "600px" }).observe(older);
