// Small pieces that several views show.

import { el, highlighted, langOf } from "./dom.js";
import { route } from "./route.js";
import { listed, say } from "./words.js";

export const badge = (kind, text = say(kind)) => el(`span.badge.${kind}`, null, text);

/** A text of an article's, with the words of the current search marked. */
export const prose = (name, text) => el(name, langOf(text), highlighted(text, route().q));

export const outletOf = (item) => item.outlet ?? say("unknownOutlet");

/** An article with no title is known by its opening words, which its lead would only repeat. */
export const isUntitled = (item) => item.lead.startsWith(item.title.replace(/(…|\.\.\.)$/, ""));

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
