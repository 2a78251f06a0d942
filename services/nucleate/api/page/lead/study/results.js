// A validation's estimates, with their intervals.

import { get, withQuery } from "../../service.js";
import { SharesChart } from "../../ui/charts.js";
import { Form, Submit } from "../../ui/forms.js";
import { Card, More, Notes, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, interval, number, percent, points } from "../../ui/numbers.js";
import { html, useState } from "../../ui/preact.js";
import { Terms } from "../../ui/terms.js";
import { Agreement } from "./parts/agreement.js";
import { Grouping, groupingOf } from "./parts/fields.js";
import { OfValidation } from "./parts/validations.js";

const ACCURACY = ["Precision", "Recall", "F1"];
const accuracyOf = (one) => [one.precision, one.recall, one.f1].map((figure) => interval(figure));

export function Results({ path, href, corpus }) {
  const content = (validation) => html`
    <${Load} from=${() => get(`${validation.path}/estimates`)}>
      ${(estimates) => html`<${Estimates} validation=${validation} ...${estimates} />`}
    <//>
    ${corpus.columns.length > 0 && html`<${Groups} validation=${validation} columns=${corpus.columns} />`}
    ${validation.double_coding && html`<${Agreement} path=${path} validation_id=${validation.id} />`}`;
  const lacking =
    "How common each concept is, and how accurate the model, is known only after a validation.";
  return html`<${OfValidation} ...${{ path, href, lacking }}>${content}<//>`;
}

function Estimates({ validation: { waiting }, items, machines, notes }) {
  const rows = items.map((one) => [
    one.concept,
    interval(one.prevalence, percent),
    ...accuracyOf(one),
  ]);
  const ofMachines = machines.map((one) => [
    `${one.machine}: ${one.concept}`,
    ...accuracyOf(one),
    number(one.unread),
  ]);
  const about = `Shares are of ${items[0]?.prevalence.denominator}. Accuracy is of those that were not coded in training.`;
  const basis = (one) => html`<p><strong><bdi>${one.concept}</bdi>.</strong> ${one.judgement}</p>`;
  return html`<${Card} title="Estimates" about=${about}>
    <${Notes} notes=${[waiting > 0 && `This sample still lacks ${count(waiting, "answer")}, so its figures will change.`]} />
    <${Table} name="Estimates" columns=${["Concept", "Share of texts", ...ACCURACY]} rows=${rows} />
    ${
      machines.length > 0 &&
      html`
      <h3>Language models alone, on the texts that they read</h3>
      <${Table} name="Language models" columns=${["Model and concept", ...ACCURACY, "Texts unread"]} rows=${ofMachines} />`
    }
    <${Notes} notes=${notes} />
    <${More} title="What they rest on" open=${items.length < 4}>${items.map(basis)}<//>
    <${Terms} of=${[...ACCURACY, "Brackets"]} />
  <//>`;
}

function Groups({ validation: { path, request }, columns }) {
  const [grouping, setGrouping] = useState({ by: request.by, period: request.period });
  const url = withQuery(`${path}/groups`, grouping);
  function content({ by, reference, items, notes }) {
    const row = (one) => [
      one.group,
      number(one.documents),
      interval(one.prevalence, percent),
      interval(one.difference, points),
    ];
    const figure = ([concept, own]) => html`<div>
      <h3><bdi>${concept}</bdi></h3>
      <${SharesChart} title="Share of texts" along=${by} labels=${own.map((one) => one.group)} shares=${own.map((one) => one.prevalence)} />
      <${More} title="The numbers">
        <${Table} name="${concept} by ${by}" columns=${["Group", "Texts", "Share", `Points above ${reference}`]} rows=${own.map(row)} />
      <//>
    </div>`;
    return html`${[...Map.groupBy(items, (one) => one.concept)].map(figure)}<${Notes} notes=${notes} />`;
  }
  return html`<${Card} title="By group">
    <${Form} action=${(values) => setGrouping(groupingOf(values, "by"))}>
      <div class="row">
        <${Grouping} label="Compare groups by" name="by" columns=${columns} initial=${request.by} period=${request.period} />
        <${Submit} kind="">Show<//>
      </div>
    <//>
    ${grouping.by && html`<${Load} from=${() => get(url)} keys=${[url]}>${content}<//>`}
  <//>`;
}
