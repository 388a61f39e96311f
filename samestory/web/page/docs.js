// The API reference, drawn from openapi.json. The usual viewers would come from a CDN.

import { get } from "./api.js";
import { byId, el, fill } from "./dom.js";

/** Descriptions mark code with backticks. */
const described = (text) => (text ?? "").split("`").map((part, i) => (i % 2 ? el("code", null, part) : part));

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").pop();
  if (name) return el("a", { href: `#${name}` }, name);
  if (schema.anyOf) return schema.anyOf.map((one, i) => [i > 0 && " or ", typeOf(one)]);
  if (schema.items) return ["list of ", typeOf(schema.items)];
  return schema.enum?.join(" | ") ?? schema.format ?? schema.type ?? "any";
}

const table = (rows) => rows.length > 0 && el("table", null, rows.map((cells) => el("tr", null, cells.map((cell) => el("td", null, cell)))));
const field = (name, schema) => [el("code", null, name), typeOf(schema), described(schema.description)];
const bodies = (label, content) => Object.entries(content ?? {}).map(([type, { schema }]) => [label, type.endsWith("/json") ? typeOf(schema) : type, ""]);

function operation(method, path, { summary, description, parameters = [], requestBody, responses }) {
  return el(
    "section",
    null,
    el("h3", null, el("code", null, `${method.toUpperCase()} ${path}`), ` ${summary}`),
    el("p", null, described(description)),
    table([...parameters.map(({ name, schema }) => field(name, schema)), ...bodies("Body", requestBody?.content), ...bodies("Answer", responses[200].content)]),
  );
}

function shape([name, { description, properties = {} }]) {
  const fields = Object.entries(properties).map((property) => field(...property));
  return el("section", { id: name }, el("h3", null, name), el("p", null, described(description)), table(fields));
}

const { info, paths, components } = await get("openapi.json");
fill(
  byId("reference"),
  el("p", null, described(info.description)),
  Object.entries(paths).map(([path, methods]) => Object.entries(methods).map(([method, about]) => operation(method, path, about))),
  el("h2", null, "Shapes"),
  Object.entries(components.schemas).map(shape),
);
