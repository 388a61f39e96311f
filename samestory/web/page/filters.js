// The bar of filters above the list.

import { get } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { go, route } from "./route.js";
import { clock, dateAndClock, isSameDay } from "./times.js";
import { say } from "./words.js";

let outlets = [];

export async function loadOutlets() {
  const names = (await get("outlets")).map((outlet) => outlet.name).sort();
  const isChoosing = document.activeElement.tagName === "SELECT"; // Redrawing would shut the menu.
  if (isChoosing || names.join("\n") === outlets.join("\n")) return;
  outlets = names;
  drawFilters();
}

export function drawFilters() {
  const { has, outlet, since, until } = route();
  const kinds = [[undefined, "all"], ["update", "withUpdate"], ["reversal", "withReversal"]];
  const names = [...new Set([...outlets, outlet ?? []].flat())];
  const focused = document.activeElement.name;
  fill(
    byId("filters"),
    el("div.choices", null, kinds.map(([kind, word]) => choice(say(word), has === kind, () => go({ has: kind }), word))),
    menu("outlet", "outlet", [["", say("anyOutlet")], ...names.map((name) => [name, name])]),
    menu("min_outlets", "coverage", [["", say("anyCoverage")], ...["2", "3", "5", "10"].map((n) => [n, say("atLeast", n)])]),
    menu("order", "order", [["", say("byLatest")], ["started", say("byStarted")], ["outlets", say("byOutlets")]]),
    since && until && el("button.period", { onclick: () => go({ since: null, until: null }) }, `${period(since, until)} ✕`),
  );
  [...byId("filters").querySelectorAll("[name]")].find((control) => control.name === focused)?.focus();
}

export const choice = (label, isOn, onclick, name) => el("button", { "aria-pressed": String(isOn), onclick, name }, label);

export const period = (since, until) => `${dateAndClock(since)} – ${(isSameDay(since, until) ? clock : dateAndClock)(until)}`;

function menu(name, word, options) {
  const chosen = route()[name] ?? "";
  return el(
    chosen ? "select.set" : "select",
    { name, "aria-label": say(word), onchange: (event) => go({ [name]: event.target.value }) },
    options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );
}
