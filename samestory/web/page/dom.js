// Every node is built here, and strings become text nodes. So nothing in an article is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

/** `el("a.link", {href, onclick}, "text", node)`. Attributes and children that are null or false are left out. */
export function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(key, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** A link to another site, if `url` is a web page's. Else only its content. */
export function outward(url, ...children) {
  if (!/^https?:\/\//i.test(url ?? "")) return el("span", null, children);
  return el("a.outward", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

/** Tells the browser which fonts and punctuation a text wants, whatever the page's language. */
export const langOf = (text) => ({ lang: /\p{Script=Han}/u.test(text) ? "zh" : "en" });

/** A pattern that matches just `text`. */
export const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** `text` with the words of a search marked. */
export function highlighted(text, query) {
  const words = [...(query ?? "").matchAll(/(-?)(?:["“”]([^"“”]+)["“”]?|([^\s,，、;；"“”]+))/g)]
    .filter((term) => !term[1] && term[3] !== "OR")
    .map((term) => literal((term[2] ?? term[3]).replace(/\*$/, "")))
    .filter(Boolean)
    .map((word) => (/^\w/.test(word) ? `\\b${word}` : word));
  if (!words.length) return text;
  return text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, i) => (i % 2 ? el("mark", null, part) : part));
}

let toastTimer;

export function toast(message, isError = false) {
  // A modal dialog covers everything outside it.
  const node = (document.querySelector("dialog[open]") ?? document.body).appendChild(toastNode);
  fill(node, message).hidden = false;
  node.classList.toggle("error", isError);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (node.hidden = true), isError ? 9000 : 5000);
}

const toastNode = byId("toast");

/** Runs only the latest of overlapping requests to its end: the earlier ones resolve to null. */
export function latestOnly(request) {
  let turn = 0;
  return async (...values) => {
    const mine = ++turn;
    const answer = await request(...values);
    return mine === turn ? answer : null;
  };
}

function debounced(action, milliseconds = 200) {
  let timer;
  return (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(action, milliseconds); // Half-typed pinyin is not a query.
  };
}

/** Calls `action` when a person has paused in typing. */
export function onTyped(input, action) {
  const later = debounced(action);
  input.addEventListener("input", later);
  input.addEventListener("compositionend", later);
}
