// Batches, and how well their coders agree.

import { list, post } from "../../service.js";
import { confirms } from "../../ui/dialogs.js";
import { whereInWords } from "../../ui/filter.js";
import { Button } from "../../ui/forms.js";
import { Card, More, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, number } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { Agreement } from "./parts/agreement.js";
import { Drawing, STRATEGIES, teamOf } from "./parts/drawing.js";
import { Workbooks } from "./parts/workbooks.js";

const LATEST = 8; // batches in view, beside those that are not finished

export function Coding(context) {
  const { path, study, progress, me } = context;
  function content([batches, coders]) {
    const team = teamOf(study, coders, me);
    const own = html`<a class="button main" href="#/code/${study.id}">Code them myself</a>`;
    return html`
      <${Card} title="Batches" about=${!batches.length && "Small batches, coded in turn, teach the model most."}>
        ${progress.yours > 0 && html`<p>${own}</p>`}
        <${Batches} path=${path} batches=${batches.toReversed()} />
      <//>
      <${Card} title="Draw the next"><${Drawing} ...${context} team=${team} /><//>
      <${Agreement} path=${path} />
      <${Workbooks} path=${path} team=${team} me=${me} />`;
  }
  return html`<${Load} from=${() => Promise.all([list(`${path}/batches`), list(`${path}/coders`)])}>${content}<//>`;
}

function Batches({ path, batches }) {
  function state({ id, released_at, waiting }) {
    const act = (route) => post(`${path}/batches/${id}/${route}`);
    const consequence = "Its unanswered texts are no longer asked for. You can reopen it later.";
    const giveUp = async () => (await confirms("Give up the rest", consequence)) && act("release");
    if (released_at)
      return html`Given up. <${Button} kind="plain" action=${() => act("reopen")}>Reopen<//>`;
    if (!waiting) return "Done";
    return html`${count(waiting, "answer")} to go. <${Button} kind="plain" action=${giveUp}>Give up the rest<//>`;
  }
  // A validation's second coding also answers training texts, which are not of its size.
  function row(batch) {
    const kind = batch.validation_id
      ? "Validation"
      : (STRATEGIES[batch.strategy]?.[0] ?? "To recode");
    return [
      `Batch ${batch.number}`,
      [kind, whereInWords(batch.request.where)].filter(Boolean).join(": "),
      `${number(Math.min(batch.answered, batch.size))} of ${number(batch.size)}`,
      state(batch),
    ];
  }
  const { shown = [], older = [] } = Object.groupBy(batches, (batch, k) =>
    k < LATEST || batch.waiting ? "shown" : "older",
  );
  const table = (name, some) =>
    html`<${Table} name=${name} columns=${["Batch", "Drawn as", "Texts coded", "State"]} rows=${some.map(row)} />`;
  return html`
    ${table("Batches", shown)}
    ${older.length > 0 && html`<${More} title="Earlier batches">${table("Earlier batches", older)}<//>`}`;
}
