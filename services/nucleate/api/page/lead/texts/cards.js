// What a corpus holds, and the ways to add to it.

import { list } from "../../service.js";
import { Card, Facts, More, Notes } from "../../ui/layout.js";
import { Load, Paged } from "../../ui/loading.js";
import { count, day, number } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { sizeOf } from "./corpora.js";
import { Import } from "./import.js";
import { Metadata } from "./metadata.js";
import { Stronger } from "./preparing.js";
import { Units } from "./units.js";

// `actions` gives what can be done with the text of an id.
export function CorpusCards({ corpus, actions }) {
  const [path, whole] = [`/v1/corpora/${corpus.id}`, corpus.parent_id ?? corpus.id];
  const facts = [
    ["Size", sizeOf(corpus)],
    corpus.empty > 0 && ["Empty", number(corpus.empty)],
    ["Columns", corpus.columns.join(", ") || "None"],
    ["Encoder", corpus.encoder?.split("/").at(-1) ?? "Your own vectors"],
  ];
  const item = ({ id, text, ...metadata }) => html`
    <${TextItem} key=${id} text=${text ?? ""} said=${inWords({ id, ...metadata })} children=${text && actions?.(id)} />`;
  const added = (_, { documents, notes }) =>
    html`<p class="done" role="status">${count(documents, "text")} added.</p><${Notes} notes=${notes} />`;
  const wave = "For the next wave, or a file that came late. Every study of these texts gets them.";
  const split =
    "A study can also code single sentences or paragraphs, and still give shares of whole texts.";
  return html`
    <${Card} title=${corpus.name}>
      <${Facts} facts=${facts} />
      <${Notes} notes=${[corpus.engine_note]} />
      <${Stronger} corpus=${corpus} />
      <${Load} from=${() => list(`/v1/corpora/${whole}/imports`)}>${Files}<//>
      <${More} title="Read the texts">
        <${Paged} path="${path}/documents" size=${10}>
          ${({ items }) => html`<ul class="list">${items.map(item)}</ul>`}
        <//>
      <//>
    <//>
    <${Card} title="Add texts" about=${wave}>
      <${Import} label="A file of further texts" into=${whole} onImported=${added} />
    <//>
    <${Metadata} corpus=${corpus} />
    ${!corpus.parent_id && html`<${Card} title="Smaller units" about=${split}><${Units} corpus=${corpus} /><//>`}`;
}

const inWords = (metadata) =>
  Object.entries(metadata)
    .map(([name, value]) => `${name}: ${String(value ?? "–").slice(0, 80)}`)
    .join(" · ");

function Files(imports) {
  const row = ({ filename, documents, created_at, notes }) => html`<li>
    <div><bdi>${filename}</bdi><${Notes} notes=${notes} /></div>
    <span class="soft">${count(documents, "text")} · ${day(created_at)}</span>
  </li>`;
  return html`<ul class="list" aria-label="Files">${imports.map(row)}</ul>`;
}
