// Where the study stands.

import { list } from "../../service.js";
import { CancelButton } from "../../ui/jobs.js";
import { Card, Facts, Table } from "../../ui/layout.js";
import { Load, Watch } from "../../ui/loading.js";
import { count, day, number, percent } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { sizeOf } from "../texts/corpora.js";
import { Stronger } from "../texts/preparing.js";
import { loadValidations } from "./parts/validations.js";

const WORK = {
  ImportFile: "Importing and preparing texts",
  EmbedCorpus: "Preparing texts",
  SplitCorpus: "Splitting and preparing texts",
  CopyCorpus: "Preparing a copy of the texts",
  Strengthen: "Reading with the stronger encoder",
  DrawBatch: "Drawing a batch",
  DrawRecoding: "Drawing texts to recode",
  DrawValidation: "Drawing a validation",
  FineTune: "Fine-tuning",
  ReadWithMachine: "Reading with a language model",
  TryMachine: "Trying a prompt",
  Simulate: "Simulating",
};

export function Overview({ path, href, study, corpus, progress }) {
  const link = (view, words) => html`<a href=${href(view)}>${words}</a>`;
  const rows = progress.concepts.map(({ concept, yes, no }) => [concept, number(yes), number(no)]);
  function facts([coders, validations]) {
    const latest = validations.at(-1);
    const validated = latest?.waiting ? "Being coded" : latest ? day(latest.created_at) : "Not yet";
    return html`<${Facts} facts=${[
      ["Texts", link("texts", sizeOf(corpus))],
      ["Coders", link("team", count(coders.filter((one) => !one.excluded).length, "coder"))],
      ["Drawn", link("coding", count(progress.batches, "batch"))],
      ["Waiting", link("coding", count(progress.waiting, "text"))],
      ["To decide", link("disputes", count(progress.disputes, "disagreement"))],
      ["Validated", link(latest ? "results" : "validate", validated)],
    ]} />`;
  }
  const isOwn = ({ kind, subject }) => kind in WORK && [study.id, corpus.id].includes(subject);
  const about = `These train the model. A text can have ${study.exclusive ? "only one concept" : "several concepts"}.`;
  return html`
    <${Card} title=${study.name} about="Begun on ${day(study.created_at)}.">
      <${Load} from=${() => Promise.all([list(`${path}/coders`), loadValidations(path)])}>${facts}<//>
      <${Stronger} corpus=${corpus} />
    <//>
    <${Card} title="Labels so far" about=${about}>
      <${Table} name="Labels so far" columns=${["Concept", "Yes", "No"]} rows=${rows} wide />
    <//>
    <${Watch} from=${async () => (await list("/v1/jobs")).filter(isOwn)}>${Jobs}<//>`;
}

function Jobs(jobs) {
  const row = (job) => html`<li key=${job.id}>
    <div>${WORK[job.kind]}: ${job.state === "queued" && !job.progress ? "waiting" : percent(job.progress, 0)}</div>
    <div class="choices"><${CancelButton} job=${job} /></div>
  </li>`;
  if (!jobs.length) return null;
  return html`<${Card} title="Work in the background"><ul class="list">${jobs.map(row)}</ul><//>`;
}
