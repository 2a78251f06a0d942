// The parts that every view is made of.

import { html, useLayoutEffect, useRef } from "./preact.js";
import { inPageWords } from "./wording.js";

// Names the view, in the tab too, and takes the focus when it opens.
export function Heading({ within, children }) {
  const heading = useRef();
  useLayoutEffect(() => {
    document.title = [heading.current.textContent, within, "Nucleate"].filter(Boolean).join(" – ");
  });
  useLayoutEffect(() => {
    heading.current.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return html`<h1 ref=${heading} tabindex="-1" dir="auto">${children}</h1>`;
}

export const Card = ({ title, about, children }) => html`
  <section class="card">
    ${title && html`<h2><bdi>${title}</bdi></h2>`}
    ${about && html`<p class="soft">${about}</p>`}
    ${children}
  </section>`;

export const More = ({ title, open, children }) =>
  html`<details open=${open}><summary>${title}</summary>${children}</details>`;

export const Notes = ({ notes }) =>
  notes.filter(Boolean).map((note) => html`<p class="note">${inPageWords(note)}</p>`);

export function Problem({ error, retry, follows }) {
  const box = useRef();
  useLayoutEffect(() => {
    if (follows) box.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  if (!error) return null;
  return html`<p ref=${box} class="error" role="alert">
    ${inPageWords(error.message)} ${retry && html`<button type="button" class="plain" onClick=${retry}>Try again</button>`}
  </p>`;
}

export const Facts = ({ facts }) => html`
  <dl class="facts">
    ${facts.filter(Boolean).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;

// On a phone a row of many columns becomes a block of named cells. A `wide` table scrolls instead.
export function Table({ name, columns, rows, wide, empty }) {
  if (!rows.length) return empty && html`<p class="soft">${empty}</p>`;
  const cell = (value, k) =>
    k
      ? html`<td data-name=${columns[k]}><div>${value}</div></td>`
      : html`<th scope="row"><bdi>${value}</bdi></th>`;
  const row = (cells, k) =>
    html`<tr key=${typeof cells[0] === "object" ? k : cells[0]}>${cells.map(cell)}</tr>`;
  const table = html`
    <table aria-label=${name} class=${!wide && columns.length > 2 ? "stacks" : null}>
      <thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
      <tbody>${rows.map(row)}</tbody>
    </table>`;
  return wide
    ? html`<div class="scroll" tabindex="0" role="group" aria-label=${name}>${table}</div>`
    : table;
}
