// Regressions, tables and trends that rest on a validation.

import { list, post, remove, saveAs } from "../../service.js";
import { DialogButton, FormButton } from "../../ui/dialogs.js";
import { saveTable } from "../../ui/files.js";
import { Button, Field, Form, Submit, Ticks, useChoice } from "../../ui/forms.js";
import { Card, More, Notes } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { html } from "../../ui/preact.js";
import { Terms } from "../../ui/terms.js";
import { regression } from "./analyses/regression.js";
import { comparison, overlaps, table, trend } from "./analyses/shares.js";
import { OfValidation, optionsOf } from "./parts/validations.js";

// Each has a `title`, a sentence `about` it, its `route`, its `Fields`, the `request` that their
// values make, and a component for its `Numbers`. `lacks` says why it cannot be made.
const KINDS = { trend, table, regression, overlaps, comparison };

export function Findings({ path, href, study, corpus, concepts }) {
  const [name, bound] = useChoice("trend");
  const kind = KINDS[name];
  function content(validation, all) {
    const others = all.filter((one) => one !== validation);
    const exclusive = study.exclusive && !validation.request.unit;
    const given = { columns: corpus.columns, concepts, exclusive, others };
    async function run(values, report) {
      const request = {
        ...kind.request(values),
        ...(values.has("pool") && { pool: values.getAll("pool") }),
      };
      const url = `${validation.path}/${kind.route}`;
      const result = await post(url, { ...request, chart: true }, report);
      const keep = (named) => post(url, { ...request, keep: named.get("keep") });
      return html`<${Result} name=${name} result=${result}>
        <${FormButton} label="Keep for the report" verb="Keep" action=${keep}>
          <${Field} label="Its title" name="keep" required maxlength="200" grow hint="It replaces one of the same title." />
        <//>
      <//>`;
    }
    const pooling = html`<${More} title="Pool with other waves">
      <${Ticks} label="Validations of other texts" name="pool" options=${optionsOf(others)} />
    <//>`;
    const form = html`<${Form} key=${name} action=${run}>
      <${kind.Fields} ...${given} />
      ${others.length > 0 && kind !== comparison && pooling}
      <p><${Submit}>Estimate<//></p>
    <//>`;
    const lacks = kind.lacks(given);
    return html`
      <${Card} title="Analyse" about="Each rests on the validation's sample, so the model's mistakes do not bias it.">
        <${Field} label="Analysis" options=${Object.entries(KINDS).map(([key, { title }]) => [key, title])} hint=${kind.about} ...${bound} />
        ${lacks ? html`<${Notes} notes=${[lacks]} />` : form}
      <//>
      <${Kept} path=${path} />`;
  }
  const lacking = "Trends, tables and regressions rest on a validation.";
  return html`<${OfValidation} ...${{ path, href, lacking }}>${content}<//>`;
}

function Result({ name, result, children }) {
  const { chart, items, notes } = result;
  const saveChart = () => saveAs(new Blob([chart], { type: "image/svg+xml" }), `${name}.svg`);
  return html`
    <img class="figure" alt="${KINDS[name].title}. Its numbers follow." src="data:image/svg+xml,${encodeURIComponent(chart)}" />
    <${KINDS[name].Numbers} ...${result} />
    <${Notes} notes=${notes} />
    <${Terms} of=${["Brackets"]} />
    <div class="row">
      <button type="button" onClick=${saveChart}>Download the figure</button>
      <button type="button" onClick=${() => saveTable(`${name}.csv`, items)}>Download the numbers</button>
      ${children}
    </div>`;
}

function Kept({ path }) {
  function row({ id, validation_id, name, kind, request }) {
    const from = () =>
      post(`${path}/validations/${validation_id}/${KINDS[kind].route}`, {
        ...request,
        chart: true,
      });
    const shown = () =>
      html`<${Load} from=${from} costly>${(result) => html`<${Result} name=${kind} result=${result} />`}<//>`;
    return html`<li key=${id}>
      <div><bdi>${name}</bdi><p class="soft said">${KINDS[kind].title}</p></div>
      <div class="choices">
        <${DialogButton} kind="plain" label="Show" title=${name}>${shown}<//>
        <${Button} kind="plain" action=${() => remove(`${path}/analyses/${id}`)}>Remove<//>
      </div>
    </li>`;
  }
  const content = (kept) =>
    kept.length > 0 &&
    html`
    <${Card} title="Kept for the report" about="Their figures follow later answers and metadata.">
      <ul class="list" aria-label="Kept for the report">${kept.map(row)}</ul>
    <//>`;
  return html`<${Load} from=${() => list(`${path}/analyses`)}>${content}<//>`;
}
