// Two articles side by side: two of a story's, or two that someone pastes.

import { post } from "./api.js";
import { actionButton, dialog } from "./dialog.js";
import { byId, el, fill, latestOnly } from "./dom.js";
import { markedArticle, pasted, stored } from "./marked.js";
import { badge, changeList, outletOf } from "./parts.js";
import { reasonList } from "./reasons.js";
import { dateAndClock } from "./times.js";
import { capital, say } from "./words.js";

const judge = latestOnly(async (pair) => {
  const [a, b] = await Promise.all(pair);
  const [decision, alignment] = await Promise.all([post("compare", { a, b }), post("align", { a, b })]);
  return { a, b, decision, alignment };
});

export async function sideBySideDialog(members, earlier, later) {
  const result = el("div", null, el("p.note", null, say("working")));
  const label = (item) => `${item.dated ? dateAndClock(item.time) : ""} ${outletOf(item)} · ${item.title}`;
  const menu = (word, chosen) =>
    el("select", { "aria-label": say(word), onchange: () => draw() },
      members.map((item) => el("option", { value: item.sequence, selected: item.sequence === chosen }, label(item))));
  const menus = [menu("earlier", earlier), menu("later", later)];
  const draw = () => show(result, menus.map(({ value }) => stored(value)), menus);
  dialog("large", say("sideBySide"), result);
  await draw();
}

export function drawCompareView() {
  const boxes = ["earlier", "later"].map((word) => el("textarea", { placeholder: say(word), "aria-label": say(word) }));
  const result = el("div");
  const compare = actionButton(say("compare"), async () => {
    const empty = boxes.find((box) => !box.value.trim());
    if (empty) return empty.focus();
    fill(result, el("p.note", null, say("working")));
    await show(result, boxes.map((box) => pasted(box.value)), ["earlier", "later"].map((word) => el("p.note", null, say(word))));
  });
  fill(byId("compare"), el("p.note", null, say("compareHint")), el("div.sides", null, boxes), compare, result);
}

async function show(node, pair, headings) {
  const found = await judge(pair);
  if (!found) return;
  const { decision, alignment } = found;
  const sourced = new Set(alignment.b.filter(({ source }) => source).map(({ source }) => `${source.field} ${source.start}`));
  const isShared = { a: ({ field, start }) => sourced.has(`${field} ${start}`), b: ({ source }) => source };
  const side = (name, heading) =>
    el(`article.${name}`, null, heading,
      markedArticle(found[name], alignment[name], (sentence, span) => span.classList.toggle("own", !isShared[name](sentence))));
  fill(
    node,
    el("p.verdict", null, say("pairVerdict"), badge(decision.verdict), say(`means${capital(decision.verdict)}`)),
    changeList(decision.changes.filter((change) => change.kind !== "added")),
    el("div.sides", null, side("a", headings[0]), side("b", headings[1])),
    el("p.marks", null, el("span.a", null, el("mark.words", null, say("onlyEarlier"))),
      el("span.b", null, el("mark.words", null, say("onlyLater"))), el("mark.figure", null, say("meaning"))),
    reasonList(decision.reasons),
  );
}
