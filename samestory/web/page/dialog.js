import { el } from "./dom.js";
import { say } from "./words.js";

/** Opens a modal dialog, which removes itself when it is closed. */
export function dialog(kind, title, ...content) {
  const close = el("button.quiet", { "aria-label": say("close"), onclick: () => node.close() }, "✕");
  const node = el(
    `dialog.${kind}`,
    { "aria-label": title, closedby: "any", onclose: () => node.remove() },
    el("div.line", null, el("h2", null, title), close),
    content,
  );
  document.body.appendChild(node).showModal();
  return node;
}

/** A button that cannot be pressed again while its action runs. */
export function actionButton(label, action) {
  const button = el("button.primary", null, label);
  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      await action();
    } finally {
      button.disabled = false;
    }
  });
  return button;
}
