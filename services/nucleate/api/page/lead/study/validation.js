// Plan and draw a validation, or enlarge one.

import { list, post } from "../../service.js";
import { confirms } from "../../ui/dialogs.js";
import { Filter, whereOf } from "../../ui/filter.js";
import { Field, Form, orNull, Submit, someOrNull, Tick, Ticks } from "../../ui/forms.js";
import { Card, More, Notes, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, day, decimal, points } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { Terms } from "../../ui/terms.js";
import { teamOf } from "./parts/drawing.js";
import { Drawn } from "./parts/drawn.js";
import { Grouping, groupingOf } from "./parts/fields.js";
import { loadValidations, optionsOf } from "./parts/validations.js";

const DESIGNS = [
  ["stratified", "In strata, by the model's score"],
  ["simple", "Simply at random"],
];
const WHY =
  "Counting the model's hits can be wrong by a factor of two. For figures that you can publish, the model is frozen and a random sample is coded. Coders cannot tell these texts from others.";

export function Validation(context) {
  const { path, href, study, corpus, progress, me } = context;
  if (!progress.validations && !progress.concepts.some((concept) => concept.yes)) {
    return html`<${Card} about=${WHY}><p>There is a model to validate once a concept has an example.</p><//>`;
  }
  const from = () =>
    Promise.all([
      loadValidations(path),
      list(`${path}/coders`),
      list(`/v1/corpora/${corpus.id}/imports`),
    ]);
  const content = ([validations, coders, imports]) => html`
    ${validations.length > 0 && html`<${Drawn} ...${{ path, href, validations }} />`}
    <${Drawing} ...${{ ...context, validations, imports }} team=${teamOf(study, coders, me)} />`;
  return html`<${Load} from=${from}>${content}<//>`;
}

// Each way has its words, and what it asks of the service.
function secondJudgements(team, me) {
  const pair = team.length === 1 ? { coders: [...team, me.name] } : {};
  const whose =
    team.length === 1
      ? `${team[0]} and I share the sample, and check each other`
      : "By another coder";
  const byTwo = [
    [whose, { ...pair, double_coding: true }],
    ["Two coders code every text", { ...pair, double_coding: "full" }],
  ];
  const alone = [["A blind second look by the same coder", { double_coding: true }]];
  return [
    ...(team.length < 2 ? alone : []),
    ...(team.length ? byTwo : []),
    ["None", { double_coding: false }],
  ];
}

function Drawing({ path, href, corpus, progress, validations, imports, team, me }) {
  const ways = secondJudgements(team, me);
  async function act(values, report) {
    const request = {
      size: Number(values.get("size")),
      ...groupingOf(values, "by"),
      design: values.get("design"),
      where: whereOf(values),
      imports: someOrNull(values, "imports"),
      model_of: orNull(values, "model_of"),
      unit: orNull(values, "unit"),
    };
    if (values.has("plan")) {
      return html`<${Plan} by=${request.by} ...${await post(`${path}/validation-plans`, request, report)} />`;
    }
    const consequence = `Up to ${request.unit ? `${count(request.size, "document")}, with all their ${corpus.unit}s,` : count(request.size, "text")} are drawn for coding. The report lists every validation, so this cannot be taken back.`;
    if (!(await confirms("Draw the sample", consequence))) return null;
    await post(`${path}/validations`, { ...request, ...ways[values.get("second")][1] }, report);
    location.hash = href("coding");
  }
  const files = imports.map((one) => [one.id, `${one.filename} (${day(one.created_at)})`]);
  const size = Math.max(20, Math.min(600, Math.round(corpus.documents / 4)));
  const models = [
    ["", "The present one"],
    ...optionsOf(validations).map(([id, title]) => [id, `That of ${title}`]),
  ];
  const unfinished =
    progress.waiting > 0 &&
    "A batch is not finished. The frozen model would not learn from the rest of it.";
  return html`<${Card} title=${validations.length ? "Another validation" : "Draw a validation"} about=${WHY}>
    <${Notes} notes=${[unfinished]} />
    <${Form} action=${act}>
      <div class="row">
        <${Field} label="Texts to code" name="size" type="number" initial=${size} min="20" max="5000" required />
        ${corpus.columns.length > 0 && html`<${Grouping} label="Compare groups by" name="by" none="No groups" columns=${corpus.columns} />`}
      </div>
      ${
        corpus.parent_id &&
        html`<${Tick} label="Sample whole documents" name="unit" value="document" />
        <small>This gives shares of documents, not of ${corpus.unit}s. Every ${corpus.unit} of each is coded.</small>`
      }
      <${Field} label="Second judgement" name="second" options=${ways.map(([words], k) => [k, words])}
        hint="Of every yes, the model's hits and a fifth of the rest, from training too. A few slips can double a rare concept's share." />
      <${More} title="Cover only some texts">
        <p class="soft">For the next wave, tick its file and keep the earlier model. Findings can then compare and pool the two.</p>
        ${imports.length > 1 && html`<${Ticks} label="Files" hint="With none ticked, all." name="imports" options=${files} />`}
        <${Filter} corpus=${corpus} />
        ${validations.length > 0 && html`<${Field} label="Model" name="model_of" options=${models} />`}
      <//>
      <${More} title="How it is sampled">
        <${Field} label="Sample" name="design" options=${DESIGNS} hint="Strata need far fewer texts for a rare concept." />
        <${Terms} of=${["Strata"]} />
      <//>
      <div class="row">
        <${Submit} kind="" name="plan">How precise would that be?<//>
        <${Submit}>Freeze the model and draw the sample<//>
      </div>
    <//>
  <//>`;
}

function Plan({ by, items }) {
  const rows = items.map((one) => [
    one.concept,
    `± ${points(one.prevalence / 2)} points`,
    ...[one.precision, one.recall].map((width) => `± ${decimal(width / 2)}`),
  ]);
  const share = by ? "Share, in the least certain group" : "Share of texts";
  return html`
    <${Table} name="Expected margins" columns=${["Concept", share, "Precision", "Recall"]} rows=${rows} />
    <p class="soft" role="status">These margins are rough: they trust the model.</p>
    <${Terms} of=${["Precision", "Recall"]} />`;
}
