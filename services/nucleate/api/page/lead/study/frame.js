// The frame of a study: its views, and the step that comes next.

import { get } from "../../service.js";
import { Heading } from "../../ui/layout.js";
import { Watch } from "../../ui/loading.js";
import { number } from "../../ui/numbers.js";
import { Fragment, html, useState } from "../../ui/preact.js";
import { Preparing } from "../texts/preparing.js";
import { Codebook } from "./codebook.js";
import { Coding } from "./coding.js";
import { Disputes } from "./disputes.js";
import { Downloads } from "./downloads.js";
import { Examples } from "./examples.js";
import { Findings } from "./findings.js";
import { Labels } from "./labels.js";
import { Machines } from "./machines.js";
import { Method } from "./method.js";
import { Model } from "./model.js";
import { nextStep } from "./next-step.js";
import { Overview } from "./overview.js";
import { Platform } from "./platform.js";
import { Progress } from "./progress.js";
import { Results } from "./results.js";
import { Settings } from "./settings.js";
import { Team } from "./team.js";
import { Texts } from "./texts.js";
import { Validation } from "./validation.js";

const GROUPS = {
  Study: {
    overview: ["Overview", Overview],
    texts: ["Texts", Texts],
    codebook: ["Codebook", Codebook],
    team: ["Team", Team],
  },
  Train: {
    examples: ["Examples", Examples],
    coding: ["Coding", Coding],
    disputes: ["Disagreements", Disputes],
    labels: ["Labels", Labels],
    progress: ["Progress", Progress],
    model: ["Model", Model],
  },
  Publish: {
    validate: ["Validation", Validation],
    results: ["Results", Results],
    findings: ["Findings", Findings],
    downloads: ["Downloads", Downloads],
  },
  More: {
    machines: ["Language models", Machines],
    method: ["Method", Method],
    platform: ["Platform", Platform],
    settings: ["Settings", Settings],
  },
};
const VIEWS = Object.assign({}, ...Object.values(GROUPS));

async function stateOf(path) {
  const [study, progress] = await Promise.all([get(path), get(`${path}/progress`)]);
  const corpus = await get(`/v1/corpora/${study.corpus_id}`);
  // These only say where a sentence stands in its text.
  const isOwn = (name) => !(corpus.parent_id && ["parent_id", "parent_offset"].includes(name));
  return { study, progress, corpus: { ...corpus, columns: corpus.columns.filter(isOwn) } };
}

// Every view gets the study, its corpus and its progress, which follow the service by themselves.
export function Frame({ id, view: asked, me }) {
  const path = `/v1/studies/${id}`;
  const view = Object.hasOwn(VIEWS, asked) ? asked : "overview";
  const href = (name) => `#/study/${id}/${name}`;
  function content({ study, corpus, progress }) {
    const [[title, View], [next, words]] = [VIEWS[view], nextStep(progress)];
    const concepts = study.concepts.filter((one) => !one.retired).map((one) => one.name);
    const banner = html`<p class="next">
      <strong>Next:</strong> ${words} ${next !== view && html`<a href=${href(next)}>Go to ${VIEWS[next][0]}</a>`}
    </p>`;
    const advisesItself = view === "progress" && next === view;
    return html`<div class="frame">
      <${Fragment} key=${view}>
        <${Views} name=${study.name} view=${view} href=${href} counts=${{ coding: progress.waiting, disputes: progress.disputes }} />
        <div>
          <${Heading} within=${study.name}>${title}<//>
          ${!advisesItself && banner}
          <${Preparing} corpus=${corpus} />
          <${View} ...${{ path, href, study, corpus, progress, concepts, me, next }} />
        </div>
      <//>
    </div>`;
  }
  return html`<${Watch} from=${() => stateOf(path)}>${content}<//>`;
}

function Views({ name, view, href, counts }) {
  const [isOpen, setOpen] = useState(false);
  const link = ([key, [title]]) => html`<li>
    <a href=${href(key)} aria-current=${key === view ? "page" : null} onClick=${() => setOpen(false)}>
      <span>${title}</span> ${counts[key] > 0 && html`<span>${number(counts[key])}</span>`}
    </a>
  </li>`;
  const group = ([title, views]) =>
    html`<div><p>${title}</p><ul>${Object.entries(views).map(link)}</ul></div>`;
  return html`<nav class="views" aria-label="The study's views">
    <strong><bdi>${name}</bdi></strong>
    <button type="button" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>Menu</button>
    <div>${Object.entries(GROUPS).map(group)}</div>
  </nav>`;
}
