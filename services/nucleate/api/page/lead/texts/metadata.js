// Join a file's columns to the texts.

import { post } from "../../service.js";
import { FileChoice } from "../../ui/files.js";
import { Button, Field, Form, Submit, Tick, Ticks } from "../../ui/forms.js";
import { Card, Notes, Table } from "../../ui/layout.js";
import { count, number } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { LikeFirst } from "./layout.js";

export function Metadata({ corpus }) {
  const whole = corpus.parent_id ?? corpus.id;
  const path = `/v1/corpora/${whole}/metadata-imports`;
  function form({ columns, upload }, id_column) {
    const usable = columns.filter(Boolean);
    const shared = usable.find((name) => corpus.columns.includes(name));
    const [by, key] = id_column || !shared ? ["id", id_column] : [shared, shared];
    async function preview(values) {
      const taken = values.getAll("columns").filter((name) => name !== values.get("id_column"));
      if (!taken.length) throw new Error("Tick a column to take, beside the one that is matched.");
      const rest = [...values].filter(([name]) => name !== "columns");
      const given = [...rest, ...taken.map((name) => ["columns", name])];
      const { effect } = await post(path, upload([...given, ["preview", true]]));
      const add = () => post(path, upload(given)).then(() => "The columns are added.");
      return html`<${Effect} ...${effect} /><${Button} kind="main" action=${add}>Add these columns<//>`;
    }
    return html`<${Form} action=${preview}>
      <div class="row">
        <${Field} label="Match the texts by" name="by" options=${[["id", "Their id"], ...corpus.columns]} initial=${by} />
        <${Field} label="The same in the file" name="id_column" options=${usable} initial=${key} />
      </div>
      <${Ticks} label="Columns to take" name="columns" options=${usable} initial=${usable} />
      <${Tick} label="Replace values that are there" name="replace" value="true" />
      <p><${Submit}>Preview<//></p>
    <//>`;
  }
  const about =
    "A table with a row for each text, or for each value of a column: each outlet's leaning, say.";
  return html`<${Card} title="Add metadata" about=${about}>
    <${FileChoice} label="A file of metadata">
      ${(file) => html`<${LikeFirst} id=${whole} columns=${file.columns}>${(first) => form(file, first.id_column ?? file.id_column)}<//>`}
    <//>
  <//>`;
}

function Effect({ matched, unmatched, columns, notes }) {
  const rows = columns.map((one) => [
    one.new ? `${one.column} (new)` : one.column,
    ...[one.filled, one.changed, one.cleared].map(number),
  ]);
  return html`
    <p>The file matches ${number(matched)} of your ${count(matched + unmatched, "text")}. Adding it cannot be undone.</p>
    <${Table} name="What would change" columns=${["Column", "Filled", "Changed", "Emptied"]} rows=${rows} />
    <${Notes} notes=${notes} />`;
}
