// Where each sentence of an article came from.

import { get, post } from "./api.js";
import { actionButton, dialog } from "./dialog.js";
import { byId, el, fill, langOf, outward } from "./dom.js";
import { markedArticle, pasted, stored } from "./marked.js";
import { outletOf } from "./parts.js";
import { dateAndClock, timeNode } from "./times.js";
import { percent, say } from "./words.js";

const COLOURS = 4;

export function drawTraceView() {
  const box = el("textarea", { placeholder: say("article"), "aria-label": say("article") });
  const result = el("div");
  const trace = actionButton(say("trace"), () => (box.value.trim() ? show(result, pasted(box.value)) : box.focus()));
  fill(byId("trace"), el("p.note", null, say("traceHint")), box, trace, result);
}

export async function traceStored(sequence) {
  const result = el("div");
  dialog("large", say("trace"), result);
  await show(result, await stored(sequence));
}

async function show(node, article) {
  fill(node, el("p.note", null, say("tracing")));
  const trace = await post("trace", article).catch((error) => void fill(node, el("p.note", null, error.message)));
  if (!trace) return;
  const items = await Promise.all(trace.sources.map(({ sequence }) => get(`articles/${sequence}`).catch(() => null)));
  const rank = new Map(trace.sources.map((source, i) => [source.number, i]));
  const decorate = (sentence, span) => {
    const i = rank.get(sentence.source?.number);
    if (i === undefined) return;
    span.classList.add(`source${i % COLOURS}`);
    span.title = sentence.source.text;
    span.append(el("sup", null, String(i + 1)));
  };
  const sources = trace.sources.map((source, i) => items[i] && card(source, items[i], i, trace));
  const remainder = (trace.original > 0 || !sources.length) && el("p.note", null, sources.length ? say("original", percent(trace.original)) : say("noSource"));
  fill(node, el("div.sides.traced", null, el("article", null, markedArticle(article, trace.sentences, decorate)), el("div", null, sources, remainder)));
}

function card(source, item, i, trace) {
  const changes = trace.sentences.filter((sentence) => sentence.source?.number === source.number).flatMap((sentence) => sentence.changes);
  const close = ({ target }) => target.closest("dialog")?.close();
  return el(
    "article.citation",
    null,
    el("div.byline", null, el(`b.source${i % COLOURS}`, null, `${i + 1} · ${percent(source.share)}`), el("b", null, outletOf(item)), timeNode(item.time, dateAndClock, item.dated)),
    el("h3", langOf(item.title), outward(item.url, item.title)),
    changes.map((change) => el("p", null, el("mark.figure", null, `${change.was || "∅"} → ${change.now || "∅"}`))),
    el("a", { href: `#story=${encodeURIComponent(item.story)}`, onclick: close }, say("openStory")),
  );
}
