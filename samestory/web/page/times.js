// Times, in the reader's own zone.

import { el } from "./dom.js";
import { locale, say } from "./words.js";

function format(options) {
  const formatter = new Intl.DateTimeFormat(locale, options);
  return (time) => formatter.format(new Date(time));
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const clock = format(CLOCK);
export const date = format({ month: "short", day: "numeric" });
export const dateAndClock = (time) => `${date(time)} ${clock(time)}`;
const inFull = format({ dateStyle: "full", timeStyle: "long" });
const longDate = format({ weekday: "short", year: "numeric", month: "long", day: "numeric" });

export const isSameDay = (a, b) => new Date(a).toDateString() === new Date(b).toDateString();
export const dayName = (time) => (isSameDay(time, Date.now()) ? say("today") : longDate(time));

export function timeNode(time, spell = clock, dated = true) {
  return el("time", { datetime: time, title: dated ? inFull(time) : say("undated") }, dated ? spell(time) : "—");
}

export function between(earlier, later) {
  const seconds = (new Date(later) - new Date(earlier)) / 1000;
  if (seconds < 60) return say("seconds", Math.round(seconds));
  if (seconds < 5400) return say("minutes", Math.round(seconds / 60));
  return seconds < 172800 ? say("hours", Math.round(seconds / 3600)) : say("days", Math.round(seconds / 86400));
}
