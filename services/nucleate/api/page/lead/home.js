import { list } from "../service.js";
import { Card, Heading } from "../ui/layout.js";
import { Load } from "../ui/loading.js";
import { day } from "../ui/numbers.js";
import { html } from "../ui/preact.js";
import { CorpusList } from "./texts/corpora.js";

const STEPS = [
  "Bring a file of texts, and write down the concepts that you look for.",
  "Find about ten examples of each.",
  "Code the few hundred texts that Nucleate picks, alone or with a team.",
  "Validate, and get shares, trends and regressions with intervals.",
];

export function Home({ me }) {
  function content([studies, corpora]) {
    const names = new Map(corpora.map(({ id, name }) => [id, name]));
    const row = ({ id, name, corpus_id, lab, created_at }) => html`<li>
      <div><a href="#/study/${id}"><bdi>${name}</bdi></a></div>
      <span class="soft">
        ${lab !== me.lab && `Lab ${lab} · `}<bdi>${names.get(corpus_id)}</bdi> · ${day(created_at)}
      </span>
    </li>`;
    return html`
      ${
        studies.length
          ? html`<${Card}><ul class="list">${studies.toReversed().map(row)}</ul><//>`
          : html`<${Card} title="How a study goes"><ol>${STEPS.map((step) => html`<li>${step}</li>`)}</ol><//>`
      }
      <${CorpusList} title="Your texts" place="corpus" corpora=${corpora} />`;
  }
  return html`
    <div class="title">
      <${Heading}>Your studies<//>
      <a class="button main" href="#/new">Start a study</a>
    </div>
    <${Load} from=${() => Promise.all([list("/v1/studies"), list("/v1/corpora")])}>${content}<//>`;
}
