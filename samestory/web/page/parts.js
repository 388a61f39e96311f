// Small pieces that several views show.

import { el, highlighted, langOf, literal } from "./dom.js";
import { route } from "./route.js";
import { listed, say } from "./words.js";

const LONGEST_DATELINE = 40;

export const badge = (kind, text = say(kind)) => el(`span.badge.${kind}`, null, text);

/** A text of an article's, with the words of the current search marked. */
export const prose = (name, text) => el(name, langOf(text), highlighted(text, route().q));

/** The same, with the passages that an update added marked where they stand. */
export function withAdditions(name, text, item) {
  const added = item.changes.filter((change) => change.kind === "added" && change.text).map((change) => change.text);
  const parts = added.length ? text.split(new RegExp(`(${added.map(literal).join("|")})`)) : [text];
  const marked = (part, i) => (i % 2 ? el("ins", { "data-word": say("added") }, highlighted(part, route().q)) : highlighted(part, route().q));
  return el(name, langOf(text), parts.map(marked));
}

export const outletOf = (item) => item.outlet ?? say("unknownOutlet");

/** A flash's first sentence is often its title. This gives what follows it then, and else null. */
export function afterTitle({ title, lead }) {
  const words = title.replace(/[…。.]+$/, "");
  const at = lead.indexOf(words);
  if (at < 0 || at > LONGEST_DATELINE) return null;
  const rest = lead.slice(at + words.length);
  if (title.endsWith("…")) return `…${rest}`;
  return /^([。！\n]|[.!](\s|$)|$)/.test(rest) ? rest.slice(1).trim() : null;
}

export function changeList(changes) {
  const lines = changes.map((change) => el("li", null, badge(change.kind), prose("span", change.text.replace(" -> ", " → "))));
  return lines.length > 0 && el("ul.changes", null, lines);
}

export function coverage(story) {
  const names = listed(story.outlet_names) + (story.outlets > story.outlet_names.length ? "…" : "");
  return el(
    "div.coverage",
    null,
    story.outlets > 1 && el("b.count", null, say("outlets", story.outlets)),
    el("span.names", null, names),
    story.articles > Math.max(1, story.outlets) && el("span", null, say("articles", story.articles)),
    story.updates > 0 && badge("update", say("updates", story.updates)),
    story.reversed && badge("reversed"),
  );
}
