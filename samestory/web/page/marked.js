// An article with its sentences and their differences marked.

import { get } from "./api.js";
import { el, langOf } from "./dom.js";

/** `decorate(sentence, node)` is called for each sentence. The server counts code points, where strings count halves. */
export function markedArticle(article, sentences, decorate) {
  return [["title", "h3"], ["text", "p"]].map(([field, tag]) => {
    const letters = Array.from(article[field] ?? "");
    const ofField = sentences.filter((sentence) => sentence.field === field);
    const markNode = (mark, text) => el(`mark.${mark.kind}`, null, text);
    const sentenceNode = (sentence) => {
      const node = el("span.sentence", null, spliced(letters, sentence.start, sentence.end, sentence.marks, markNode));
      decorate(sentence, node);
      return node;
    };
    return letters.length > 0 && el(tag, langOf(article[field]), spliced(letters, 0, letters.length, ofField, sentenceNode));
  });
}

function spliced(letters, start, end, spans, draw) {
  const text = (from, to) => letters.slice(from, to).join("");
  const nodes = [];
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    if (span.start < start) continue;
    nodes.push(text(start, span.start), draw(span, text(span.start, span.end)));
    start = span.end;
  }
  return [...nodes, text(start, end)];
}

/** What someone pasted, as an article. */
export function pasted(value) {
  const [first, ...rest] = value.trim().split("\n");
  // The server trims each field, and counts its offsets from there.
  return rest.length && first.length <= 150 ? { title: first.trim(), text: rest.join("\n").trim() } : { text: value.trim() };
}

/** A stored article as it is shown, with no markup, so that the offsets of its marks fit. */
export async function stored(sequence) {
  const { id, title, text, article } = await get(`articles/${sequence}`);
  return { id, title: article.title ? title : "", text, source: article.source, url: article.url, published: article.published };
}
