// The reading pane: one story as a timeline or, with none open, the day's most covered.

import { get, storyPath } from "./api.js";
import { sideBySideDialog } from "./compare.js";
import { mergeDialog, splitDialog } from "./corrections.js";
import { byId, el, fill, latestOnly, outward } from "./dom.js";
import { row } from "./list.js";
import { afterTitle, badge, changeList, coverage, outletOf, prose, withAdditions } from "./parts.js";
import { reasonList } from "./reasons.js";
import { go, noFilters, route } from "./route.js";
import { between, clock, date, dateAndClock, isSameDay, timeNode } from "./times.js";
import { traceStored } from "./trace.js";
import { listed, say } from "./words.js";

const pane = byId("story");
const fetchPane = latestOnly((id) => (id ? get(storyPath(id)).catch(unlessGone) : mostCovered()));

let drawn = {};
// What the reader has opened outlasts a live redraw.
let unfolded = new Set();
let wholeTexts = new Map();

export async function loadStory() {
  const { story: id, q } = route();
  const data = await fetchPane(id);
  if (!data) return;
  if (data.id && data.id !== id) return go({ story: data.id }, true);
  const [isAnother, content] = [drawn.id !== id, JSON.stringify([data, q])];
  if (!isAnother && content === drawn.content) return;
  drawn = { id, content };
  if (isAnother) [unfolded, wholeTexts] = [new Set(), new Map()];
  fill(pane, !id ? overview(data) : data.id ? timeline(data) : [toolbar(), el("p.nothing", null, say("gone"))]);
  if (isAnother) pane.scrollTop = 0;
  document.title = data.title ? `${data.title} · samestory` : "samestory";
}

function unlessGone(error) {
  if (error.status !== 404) throw error;
  return {};
}

async function mostCovered() {
  const [status, newest] = await Promise.all([get("status"), get("stories", { limit: 1 })]);
  const since = newest.stories.length && new Date(Date.parse(newest.stories[0].latest) - 86_400_000).toISOString();
  const { stories } = await get("stories", { order: "outlets", since, limit: 8 });
  return { articles: status.articles, count: status.stories, stories };
}

function overview({ articles, count, stories }) {
  return el(
    "div.overview",
    { hidden: !articles },
    el("p.totals", null, say("totals", articles, count)),
    el("h2.day", null, say("overview")),
    stories.map((story) => row(story, "latest")),
    el("p.note", null, say("keys")),
  );
}

const toolbar = (...buttons) => el("div.line.toolbar", null, el("button.quiet", { onclick: () => go({ story: null }) }, say("back")), buttons);

const toLatest = () => pane.querySelector(".timeline > :last-child").scrollIntoView({ behavior: "smooth" });

function timeline(story) {
  const members = story.timeline.flatMap((original) => [original, ...original.copies]);
  members.sort((a, b) => Date.parse(a.time) - Date.parse(b.time) || a.sequence - b.sequence);
  return [
    toolbar(
      story.timeline.length > 3 && el("button", { onclick: toLatest }, say("toLatest")),
      el("button", { onclick: () => mergeDialog(story) }, say("mergeWith")),
    ),
    el("h1", null, outward(story.url, prose("span", story.title))),
    coverage(story),
    el("p.race", null, members[0].dated && timeNode(story.started, dateAndClock), story.first != null && race(members)),
    facts(story.facts),
    el("ol.timeline", null, story.timeline.map((original) => entry(original, story, members))),
    story.omitted > 0 && el("p.note", null, say("omitted", story.omitted)),
  ];
}

function race(members) {
  const dated = members.filter((item) => item.dated && item.outlet);
  const second = dated.find((item) => item.outlet !== dated[0].outlet);
  if (!second) return null;
  const level = new Set(dated.filter((item) => item.time === dated[0].time).map(outletOf));
  if (level.size > 1) return say("together", listed([...level]));
  return say("wasFirst", dated[0].outlet) + say("ahead", between(dated[0].time, second.time), second.outlet);
}

function facts(found) {
  if (!found) return null;
  const searching = (name) => el("button.name", { onclick: () => go({ ...noFilters, q: name.includes(" ") ? `"${name}"` : name }) }, name);
  const values = {
    who: found.who?.slice(0, 4).map(searching),
    what: found.what,
    when: found.when,
    where: found.where?.slice(0, 3).map(searching),
    figures: found.figures?.slice(0, 5).map((figure) => figure.text).join(" · "),
    why: found.why,
  };
  const lines = Object.entries(values).filter(([, value]) => value?.length);
  return lines.length > 0 && el("dl.facts", null, lines.map(([name, value]) => el("div", null, el("dt", null, say(name)), el("dd", null, value))));
}

function entry(item, story, members) {
  const kind = item.changes.some((change) => change.kind === "reversed") ? "reversed" : item.verdict;
  const copies = item.copies ?? [];
  const names = listed([...new Set(copies.map(outletOf))].slice(0, 6));
  const isFirst = story.outlets > 1 && item.dated && item.time === members.find(({ sequence }) => sequence === story.first)?.time;
  const showsTitle = afterTitle(item) === null && !(item === story.timeline[0] && item.title === story.title);
  const isInPlace = ({ kind, text }) => kind === "added" && (item.lead.includes(text) || (showsTitle && item.title.includes(text)));
  return el(
    `li.${kind}`,
    null,
    el(
      "div.byline",
      null,
      timeNode(item.time, (time) => (isSameDay(time, story.started) ? clock(time) : `${date(time)} ${clock(time)}`), item.dated),
      el("b", null, outward(showsTitle ? null : item.url, outletOf(item))),
      item.correction ? badge(item.correction) : item.copies && item.verdict !== "new" && badge(item.verdict),
      isFirst && badge("first"),
      item.origin && el("span", null, say("credits", item.origin)),
    ),
    showsTitle && el("h3", null, outward(item.url, withAdditions("span", item.title, item))),
    changeList(item.changes.filter((change) => !isInPlace(change))),
    details(item, story, members),
    copies.length > 0 &&
      fold(`copies ${item.sequence}`, "copies", [el("b", null, say("copies", copies.length)), names], () =>
        el("ol", null, copies.map((copy) => entry(copy, story, members)))),
  );
}

function details(item, story, members) {
  const text = el("div.text", null, withAdditions("p", wholeTexts.get(item.sequence) ?? item.lead, item));
  const reasons = reasonList(item.reasons, !unfolded.has(item.sequence));
  const action = (word, onclick) => el("button", { onclick }, say(word));
  const unfold = async ({ target }) => {
    wholeTexts.set(item.sequence, (await get(`articles/${item.sequence}`)).text);
    fill(text, withAdditions("p", wholeTexts.get(item.sequence), item));
    target.remove();
  };
  const explain = () => unfolded[(reasons.hidden = !reasons.hidden) ? "delete" : "add"](item.sequence);
  const [earliest, second] = members;
  const pair = item.against != null ? [item.against, item.sequence] : [earliest.sequence, (item === earliest ? second : item)?.sequence];
  return [
    text,
    el(
      "div.actions",
      null,
      item.lead.endsWith("…") && !wholeTexts.has(item.sequence) && action("fullText", unfold),
      second && action("compare", () => sideBySideDialog(members, ...pair)),
      item.reasons.length > 0 && action("reasons", explain),
      action("trace", () => traceStored(item.sequence)),
      story.articles > 1 && action("splitButton", () => splitDialog(item)),
    ),
    reasons,
  ];
}

/** Its content is built when it is opened, because a story can have hundreds of copies. */
function fold(key, kind, summary, content) {
  const node = el(`details.${kind}`, { open: unfolded.has(key) }, el("summary", null, summary), unfolded.has(key) && content());
  node.addEventListener("toggle", () => {
    unfolded[node.open ? "add" : "delete"](key);
    if (node.open && node.children.length === 1) node.append(content());
  });
  return node;
}
