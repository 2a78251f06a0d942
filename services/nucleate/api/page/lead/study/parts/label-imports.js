// Labels from earlier work, with a preview and a way back.

import { list, post } from "../../../service.js";
import { confirms } from "../../../ui/dialogs.js";
import { FileChoice } from "../../../ui/files.js";
import { Button, Field, Form, Submit, Tick } from "../../../ui/forms.js";
import { Card, More, Notes, Table } from "../../../ui/layout.js";
import { Load } from "../../../ui/loading.js";
import { count, day, number } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";
import { likeliestText } from "../../texts/import.js";
import { LikeFirst } from "../../texts/layout.js";

const LAYOUTS =
  "It needs the texts' ids, and either a column for each concept with yes and no, or one column of concept names. Exports of doccano and Label Studio work too.";

export function LabelImports({ path, corpus, me }) {
  const url = `${path}/label-imports`;
  function form(file, id_column) {
    const usable = file.columns.filter(Boolean);
    const named = (name) => usable.find((column) => column.toLowerCase() === name) ?? "";
    async function preview(values) {
      if (values.get("coder_column")) values.delete("coder");
      const { effect } = await post(url, file.upload([...values, ["preview", true]]));
      const store = () => post(url, file.upload(values)).then(() => "The labels are imported.");
      return html`<${Effect} ...${effect} /><${Button} kind="main" action=${store}>Import these labels<//>`;
    }
    const column = (label, name, none, initial = "") =>
      html`<${Field} label=${label} name=${name} options=${[["", none], ...usable]} initial=${initial} />`;
    return html`<${Form} action=${preview}>
      <div class="row">
        ${column("Which column identifies a text?", "id_column", "As the file shows", id_column)}
        ${column("Column of concept names", "category_column", "None")}
      </div>
      <div class="row">
        ${column("Column of coders", "coder_column", "None", named("coder"))}
        <${Field} label="Coded by" name="coder" initial=${me.name} maxlength="200" />
        <${Field} label="Where they come from" name="source" grow />
      </div>
      <${More} title="Texts that are not among yours">
        <${Tick} label="Take them as examples from outside" name="outside_examples" value="true" />
        <${Field} label="Column of their text" name="text_column" options=${usable} initial=${named("text") || likeliestText(file)[0]} />
      <//>
      <p><${Submit}>Preview<//></p>
    <//>`;
  }

  async function undo({ id, filename }) {
    if (!(await confirms("Undo the import", `The labels of ${filename} stop counting.`))) return;
    await post(`${path}/withdrawals`, { import_id: id });
  }
  const row = (one) => html`<li key=${one.id}>
    <div>
      <bdi>${one.filename}</bdi>
      <p class="soft said">${count(one.effect.answers, "answer")} · ${day(one.created_at)}</p>
    </div>
    <div class="choices">
      ${one.in_force ? html`<${Button} kind="plain" action=${() => undo(one)}>Undo the import<//>` : html`<span class="soft">None of its answers counts</span>`}
    </div>
  </li>`;
  return html`<${Card} title="Import labels">
    <${FileChoice} label="A file of labels" hint=${LAYOUTS}>
      ${(file) => html`<${LikeFirst} id=${corpus.id} columns=${file.columns}>${(first) => form(file, first.id_column)}<//>`}
    <//>
    <${Load} from=${() => list(url)}>${(all) => html`<ul class="list">${all.toReversed().map(row)}</ul>`}<//>
  <//>`;
}

function Effect({ answers, coders, changed, changes, notes, examples, new: added }) {
  const rows = changes.map((one) => [html`${one.document_id}`, one.concept, one.before, one.after]);
  return html`
    <p role="status">
      ${`The file has ${count(answers, "answer")} by ${coders.join(", ")}. ${count(added, "label")} would be new, and ${number(changed)} would change.`}
      ${examples > 0 && ` It brings ${count(examples, "example")} from outside.`}
    </p>
    <${Notes} notes=${notes} />
    <${Table} name="Labels that would change" columns=${["Text", "Concept", "Now", "Then"]} rows=${rows} />`;
}
