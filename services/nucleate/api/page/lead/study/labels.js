// Browse, search and correct what trains the model.

import { post, withQuery } from "../../service.js";
import { confirms, FormButton } from "../../ui/dialogs.js";
import { Button, Field, Form, orNull, Submit } from "../../ui/forms.js";
import { Card, Table } from "../../ui/layout.js";
import { Paged } from "../../ui/loading.js";
import { capital, count } from "../../ui/numbers.js";
import { html, useState } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { labelsInWords, onlyYes } from "./parts/answers.js";
import { Why } from "./parts/explanation.js";
import { LabelImports } from "./parts/label-imports.js";

const ANSWERS = ["yes", "no", "unsure"].map((answer) => [answer, capital(answer)]);

export function Labels(context) {
  const { path, href, concepts } = context;
  const [query, setQuery] = useState({});
  const item = (one) =>
    html`<${Labelled} key="${one.example} ${one.document_id}" ...${context} one=${one} />`;
  const page = ({ items, matches }) => html`
    <p class="soft" role="status">${count(matches, "text")}.</p>
    <ul class="list" aria-label="Labelled texts">${items.map(item)}</ul>`;
  const about = html`Your examples and the coded batches. A validation's answers are kept apart. All are
    under <a href=${href("downloads")}>Downloads</a>.`;
  return html`
    <${Card} title="Labelled texts" about=${about}>
      <${Form} action=${(values) => setQuery(Object.fromEntries(values))}>
        <div class="row">
          <${Field} label="Concept" name="concept" options=${[["", "Any"], ...concepts]} />
          <${Field} label="Label" name="answer" options=${[["", "Any"], ...ANSWERS, ["skipped", "Skipped"]]} />
          <${Field} label="Keywords" name="keywords" type="search" grow />
          <${Submit}>Show<//>
        </div>
      <//>
      <${Paged} path=${withQuery(`${path}/labelled-texts`, query)} size=${10}>${page}<//>
    <//>
    <${LabelImports} ...${context} />`;
}

function Labelled({ path, study, concepts, one }) {
  const { document_id, example, text, marks, labels, entries } = one;
  const withdraw = (some) =>
    post(`${path}/withdrawals`, { entries: some.map(({ number }) => number) });

  async function correct(values) {
    const given = study.exclusive
      ? onlyYes(concepts, values.get("answer"))
      : Object.fromEntries(concepts.map((name, k) => [name, values.getAll("answer")[k]]));
    const changed = Object.entries(given).filter(
      ([name, answer]) => answer && answer !== labels[name],
    );
    if (!changed.length) throw new Error("Nothing is changed.");
    const answers = study.exclusive ? given : Object.fromEntries(changed);
    if (example === null) {
      const decision = { document_id, answers, comment: orNull(values, "comment") };
      return post(`${path}/adjudications`, { decisions: [decision] });
    }
    const kept = Object.entries(labels).filter(([name]) => concepts.includes(name));
    await post(`${path}/examples`, {
      examples: [{ text, answers: { ...Object.fromEntries(kept), ...answers } }],
    });
    return withdraw(entries);
  }
  const consequence =
    "Every answer on this text stops counting. If it came in a batch, it is asked for again.";
  const remove = async () =>
    (await confirms("Withdraw its labels", consequence)) && withdraw(entries);

  const asked = (name) => html`
    <${Field} label=${name} name="answer" initial=${labels[name] ?? ""}
      options=${ANSWERS.some(([answer]) => answer === labels[name]) ? ANSWERS : [["", "No answer"], ...ANSWERS]} />`;
  const fields = study.exclusive
    ? html`<${Field} label="Its concept" name="answer" options=${[["", "No concept"], ...concepts]} initial=${concepts.find((name) => labels[name] === "yes")} />`
    : html`<div class="row">${concepts.map(asked)}</div>`;
  const coders = [...new Set(entries.map(({ coder }) => coder))].join(", ");
  const rows = entries.map((entry) => [
    html`${entry.coder}${entry.decision && " (decided)"}`,
    entry.concept,
    entry.answer,
  ]);
  const said = `${labelsInWords(labels, study)} — ${example === null ? "by" : "pasted by"} ${coders}`;
  return html`<${TextItem} text=${text} marks=${marks} said=${said}>
    <${FormButton} kind="plain" label="Correct" title="Correct the label" verb="Save" action=${correct}>
      ${fields}
      ${
        example === null &&
        html`
        <${Field} label="Why" name="comment" grow hint="This is your decision. The answers below stay in the record." />
        <${Table} name="Answers" columns=${["Coder", "Concept", "Answer"]} rows=${rows} />`
      }
    <//>
    <${Button} kind="plain" action=${remove}>Withdraw<//>
    ${example === null && html`<${Why} owner=${path} id=${document_id} concepts=${concepts} />`}
  <//>`;
}
