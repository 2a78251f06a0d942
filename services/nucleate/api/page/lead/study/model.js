// What a model has learnt.

import { post } from "../../service.js";
import { Button, Field, Form, Submit, useChoice } from "../../ui/forms.js";
import { Card, More, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, decimal } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { verdict, Why } from "./parts/explanation.js";
import { OfModel } from "./parts/validations.js";

export function Model({ path, progress }) {
  const learnt = progress.concepts.filter((one) => one.yes).map((one) => one.concept);
  const [concept, bound] = useChoice(learnt[0]);
  if (!concept) return html`<${Card}><p>There is a model once a concept has an example.</p><//>`;
  const content = (owner) => html`
    <${Field} label="Concept" options=${learnt} ...${bound} />
    <${Words} owner=${owner} concept=${concept} />
    <${Themes} key=${concept} owner=${owner} concept=${concept} />
    <${Trying} owner=${owner} />`;
  return html`<${OfModel} path=${path}>${content}<//>`;
}

function Words({ owner, concept }) {
  function content({ items }) {
    const side = (name, some) =>
      html`<div><${Table} name=${name} columns=${[name, "Weight"]} rows=${some.map((one) => [html`${one.word}`, decimal(one.weight)])} /></div>`;
    return html`<div class="halves">
      ${side(
        "For it",
        items.filter((one) => one.weight > 0),
      )}
      ${side(
        "Against it",
        items.filter((one) => one.weight < 0),
      )}
    </div>`;
  }
  const from = (report) => post(`${owner}/model/words`, { concept, size: 12 }, report);
  return html`<${Card} title="The words that weigh most" about="The model also reads meaning, so words tell only a part of what it does.">
    <${Load} from=${from} keys=${[concept]} costly>${content}<//>
  <//>`;
}

function Themes({ owner, concept }) {
  const typical = ({ document_id, text }) =>
    html`<${TextItem} text=${text}><${Why} owner=${owner} id=${document_id} concepts=${[concept]} /><//>`;
  const theme = (one) => html`
    <${More} title="${one.words.join(", ")} (${count(one.predicted, "text")})">
      <ul class="list">${one.typical.map(typical)}</ul>
    <//>`;
  async function find(report) {
    const { items } = await post(`${owner}/model/themes`, { concept }, report);
    return items.length ? html`<div>${items.map(theme)}</div>` : "The model calls no text yes.";
  }
  const about =
    "The texts that the model calls yes, in clusters. One that does not belong shows where to label more noes. The counts include its mistakes.";
  return html`<${Card} title="Themes" about=${about}><${Button} action=${find}>Find the themes<//><//>`;
}

function Trying({ owner }) {
  async function classify(values, report) {
    const { items } = await post(`${owner}/predictions`, { texts: [values.get("text")] }, report);
    const rows = items.map((one) => [one.concept, verdict(one)]);
    return html`<${Table} name="Predictions" columns=${["Concept", "The model says"]} rows=${rows} />`;
  }
  return html`<${Card} title="Try a text" about="It is not added to your texts.">
    <${Form} action=${classify}>
      <${Field} label="Any text" name="text" rows="3" required grow />
      <${Submit} kind="">Classify it<//>
    <//>
  <//>`;
}
