import { Card } from "../../ui/layout.js";
import { count, day } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";

export const sizeOf = ({ documents, unit }) =>
  count(documents, unit === "document" ? "text" : unit);

export function CorpusList({ title, place, corpora }) {
  const row = (corpus) => html`<li>
    <div><a href="#/${place}/${corpus.id}"><bdi>${corpus.name}</bdi></a></div>
    <span class="soft">${sizeOf(corpus)} · ${day(corpus.created_at)}</span>
  </li>`;
  if (!corpora.length) return null;
  return html`<${Card} title=${title}><ul class="list">${corpora.toReversed().map(row)}</ul><//>`;
}
