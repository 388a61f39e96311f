// Merging two stories, and splitting an article out of one.

import { get, post, storyPath } from "./api.js";
import { actionButton, dialog } from "./dialog.js";
import { el, fill, latestOnly, onTyped, toast } from "./dom.js";
import { coverage, outletOf } from "./parts.js";
import { go } from "./route.js";
import { dateAndClock, timeNode } from "./times.js";
import { say } from "./words.js";

export async function mergeDialog(story) {
  const search = el("input", { type: "search", maxlength: 500, placeholder: say("mergeHint"), "aria-label": say("search") });
  const options = el("div.options", { role: "radiogroup" });
  let chosen;
  const merge = actionButton(say("mergeButton"), async () => {
    const [earlier, later] = [chosen, story].sort((a, b) => Date.parse(a.started) - Date.parse(b.started));
    done(node, await post(`${storyPath(later.id)}/merge`, { into: earlier.id }), "merged");
  });
  const option = (other) =>
    el(
      "label",
      null,
      el("input", { type: "radio", name: "other", onchange: () => ([chosen, merge.disabled] = [other, false]) }),
      el("div", null, el("h3", null, other.title), coverage(other)),
      timeNode(other.started, dateAndClock),
    );
  const find = latestOnly((q) => (q ? get("stories", { q, limit: 20 }) : get(`${storyPath(story.id)}/related`)));
  const suggest = async () => {
    const found = await find(search.value.trim());
    if (!found) return;
    const others = found.stories.filter((other) => other.id !== story.id);
    merge.disabled = true;
    fill(options, others.length ? others.map(option) : el("p.note", null, say(search.value ? "nothingFound" : "noNeighbours")));
  };
  merge.disabled = true;
  const node = dialog("medium", say("mergeTitle"), el("blockquote", null, story.title), search, options, footer(say("mergeNote"), merge));
  onTyped(search, suggest);
  await suggest();
}

export function splitDialog(item) {
  const split = actionButton(say("splitButton"), async () => done(node, await post(`articles/${item.sequence}/split`), "splitDone"));
  const node = dialog("small", say("splitTitle"), el("blockquote", null, item.title), footer(outletOf(item), split));
}

function footer(note, button) {
  const cancel = el("button", { onclick: ({ target }) => target.closest("dialog").close() }, say("cancel"));
  return el("div.line.footer", null, el("span.note", null, note), cancel, button);
}

function done(node, correction, word) {
  node.close();
  toast(say(word));
  go({ story: correction.into });
  dispatchEvent(new Event("corrected"));
}
