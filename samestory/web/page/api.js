// Requests. Paths are relative, so the page also works under a proxy's prefix.

import { actionButton, dialog } from "./dialog.js";
import { el, toast } from "./dom.js";
import { query } from "./route.js";
import { say } from "./words.js";

export async function request(path, options = {}) {
  const headers = localStorage.token ? { Authorization: `Bearer ${localStorage.token}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error(say("unreachable"));
  });
  if (response.status === 401) {
    await (signingIn ??= signIn());
    return request(path, options);
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const get = async (path, values = {}) => (await request(`${path}?${query(values)}`)).json();

export async function post(path, body) {
  return (await request(path, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) })).json();
}

export const storyPath = (id) => `stories/${encodeURIComponent(id)}`;

let signingIn = null;

function signIn() {
  return new Promise((resolve) => {
    const input = el("input", { type: "password", "aria-label": say("token"), placeholder: say("token"), autofocus: "" });
    const enter = actionButton(say("enter"), async () => {
      const token = input.value.trim();
      const isRight = /^[!-~]+$/.test(token) && (await fetch("status", { headers: { Authorization: `Bearer ${token}` } })).ok;
      if (!isRight) return toast(say("wrongToken"), true);
      localStorage.token = token;
      node.close();
    });
    const node = dialog("small", say("signIn"), el("form.line", { onsubmit: (event) => event.preventDefault() }, input, enter));
    node.addEventListener("close", () => resolve((signingIn = null)));
  });
}
