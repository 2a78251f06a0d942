// Whether to go on, with the charts behind that advice.

import { get, post } from "../../service.js";
import { LineChart, SharesChart } from "../../ui/charts.js";
import { Dialog } from "../../ui/dialogs.js";
import { Button } from "../../ui/forms.js";
import { Card, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { decimal, interval, percent } from "../../ui/numbers.js";
import { html, useState } from "../../ui/preact.js";
import { Terms } from "../../ui/terms.js";
import { TextItem } from "../../ui/text.js";

// In the order in which they decide the study's next step.
const VERDICTS = {
  rethink: [
    "It needs rethinking.",
    "Rethink the definition or the examples of",
    "examples",
    "Examples",
  ],
  continue: ["More labels would help.", "Code another batch, for", "coding", "Coding"],
  validate: ["It is ready to validate.", "Training is done. Validate", "validate", "Validation"],
};

export function Progress({ path, href, progress, next }) {
  if (!progress.concepts.some((concept) => concept.yes)) {
    return html`<${Card}><p>It appears once a concept has an example.</p><//>`;
  }
  function content({ items }) {
    const having = (verdict) =>
      items.filter((one) => one.advice.verdict === verdict).map((one) => one.concept);
    const verdict = Object.keys(VERDICTS).find((key) => having(key).length);
    const [, words, view, title] = VERDICTS[verdict];
    const step = html`<p class="next">
      <strong>Next:</strong> ${words} ${having(verdict).join(", ")}. <a href=${href(view)}>Go to ${title}</a>
    </p>`;
    const card = (one) =>
      html`<${Concept} key=${one.concept} ...${{ path, href }} advises=${!progress.validations} ...${one} />`;
    return html`
      ${next === "progress" && step}
      ${items.map(card)}
      <${Terms} of=${["Centroid", "Similarity", "Strata", "Brackets"]} />`;
  }
  return html`<${Load} from=${(report) => get(`${path}/diagnostics`, report)} costly>${content}<//>`;
}

function Concept({ path, href, advises, concept, advice, rounds, bands, reading, check }) {
  const series = (key) =>
    rounds
      .filter((round) => round[key] !== null)
      .map((round) => ({ x: round.labels, y: round[key] }));
  async function draw(report) {
    await post(`${path}/batches`, check, report);
    location.hash = href("coding");
  }
  const latest = bands.filter((band) => band.batch === bands.at(-1).batch);
  const state = advises
    ? html`<p><strong>${VERDICTS[advice.verdict][0]}</strong> ${advice.reasons.join(" ")}</p>`
    : html`<p class="soft">How its training went. Its accuracy is under Results.</p>`;
  return html`<${Card} title=${concept}>
    ${state}
    ${
      rounds.length > 1 &&
      html`<div class="halves">
      <${LineChart} title="Examples found" points=${series("positives")} />
      <${LineChart} title="Centroid's move in a round" points=${series("movement")} />
    </div>`
    }
    ${latest.length > 0 && html`<${Bands} path=${path} bands=${latest} reading=${reading} />`}
    ${
      check &&
      advises &&
      html`
      <p class="soft">A sample of near and far texts shows whether your examples miss a side of the concept.</p>
      <${Button} action=${draw}>Draw ${check.size} texts as a check<//>`
    }
  <//>`;
}

function Bands({ path, bands, reading }) {
  const [opened, open] = useState(null);
  const labels = bands.map((band) => `${decimal(band.lower)} to ${decimal(band.upper)}`);
  const rows = bands.map((band, k) => [
    html`<button type="button" class="plain" onClick=${() => open(k)}>${labels[k]}</button>`,
    `${band.relevant} of ${band.coded}`,
    interval(band.share, (share) => percent(share, 0)),
  ]);
  function texts({ items }) {
    const byId = new Map(items.map((item) => [item.document_id, item.text]));
    const those = (answer) =>
      bands[opened][answer].map(
        (id) => html`<${TextItem} text=${byId.get(id)} said="Coded ${answer}" />`,
      );
    return html`<ul class="list">${["yes", "no"].flatMap(those)}</ul>`;
  }
  const dialog = () =>
    html`<${Load} from=${() => get(`${path}/batches/${bands[opened].batch_id}`)}>${texts}<//>`;
  return html`
    <h3>Share coded yes, by similarity to your examples</h3>
    <p>${reading.words}</p>
    <div class="halves">
      <${SharesChart} title="Coded yes" along="Similarity, from most to least" labels=${labels} shares=${bands.map((band) => band.share)} onOpen=${open} />
      <${Table} name="Bands" columns=${["Similarity", "Coded yes", "Share"]} rows=${rows} />
    </div>
    <p class="soft">Open a bar or a band to read its texts.</p>
    ${opened !== null && html`<${Dialog} title="Similarity ${labels[opened]}" onClose=${() => open(null)}>${dialog}<//>`}`;
}
