// Users' texts, each paragraph in the direction of most of its letters.

import { html, useState } from "./preact.js";

const LEFTWARD = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const ADDRESSES = /https?:\/\/\S+|@\w+/g;
const OPENING = 600; // characters that a list shows of a long text

function direction(paragraph) {
  const words = paragraph.replace(ADDRESSES, "");
  const leftward = words.match(LEFTWARD)?.length;
  return leftward && 2 * leftward >= words.match(/[\p{L}\p{M}]/gu)?.length ? "rtl" : "ltr";
}

// The service counts `marks` in code points.
export function partsOf(text, marks = []) {
  if (!marks.length) return [{ words: text }];
  const signs = [...text];
  const cuts = [0, ...marks.flatMap(({ start, end }) => [start, end])];
  return cuts.map((cut, k) => ({ words: signs.slice(cut, cuts[k + 1]).join(""), isMarked: k % 2 }));
}

export function Text({ parts }) {
  const paragraphs = [[]];
  for (const { words, isMarked } of parts) {
    for (const line of words.split(/(?<=\n)/).filter(Boolean)) {
      paragraphs.at(-1).push({ words: line, isMarked });
      if (line.endsWith("\n")) paragraphs.push([]);
    }
  }
  const paragraph = (own) => html`
    <div dir=${direction(own.map((part) => part.words).join(""))}>
      ${own.map(({ words, isMarked }) => (isMarked ? html`<mark>${words}</mark>` : words))}
    </div>`;
  return html`<div class="text">${paragraphs.map(paragraph)}</div>`;
}

// A long text is cut to its opening, or to where its first mark is, until the rest is asked for.
export function Excerpt({ text, marks = [] }) {
  const [isWhole, setWhole] = useState(false);
  const signs = [...text];
  if (signs.length <= 1.3 * OPENING) return html`<${Text} parts=${partsOf(text, marks)} />`;
  const from = marks[0]?.end > OPENING ? Math.max(0, marks[0].start - OPENING / 3) : 0;
  const moved = marks
    .filter(({ end }) => end <= from + OPENING)
    .map(({ start, end }) => ({ start: start - from, end: end - from }));
  const cut = [
    { words: from ? "…" : "" },
    ...partsOf(signs.slice(from, from + OPENING).join(""), moved),
    { words: from + OPENING < signs.length ? "…" : "" },
  ];
  return html`
    <${Text} parts=${isWhole ? partsOf(text, marks) : cut} />
    <button type="button" class="plain" aria-expanded=${isWhole} onClick=${() => setWhole(!isWhole)}>
      ${isWhole ? "Show less" : "Show the whole text"}
    </button>`;
}

// An entry of a list of texts: the text, what is `said` of it, and what can be done.
export const TextItem = ({ text, marks, said, children, ...rest }) => html`
  <li ...${rest}>
    <div>
      <${Excerpt} text=${text} marks=${marks} />
      ${said && html`<p class="soft said">${said}</p>`}
    </div>
    ${children && html`<div class="choices">${children}</div>`}
  </li>`;
