// The nucleus: search, read, and say which hits are examples.

import { post } from "../../service.js";
import { Filter, whereOf } from "../../ui/filter.js";
import { Button, Field, Form, Submit, useChoice } from "../../ui/forms.js";
import { Card, More } from "../../ui/layout.js";
import { Paged } from "../../ui/loading.js";
import { capital, count, number } from "../../ui/numbers.js";
import { html, useState } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { ENOUGH } from "./next-step.js";

const MOST_HITS = 500;
const WAYS = [
  ["keywords", "by keywords"],
  ["meaning", "by meaning"],
];
const HELP =
  'Keywords may be like: rent*, "house prices", eviction. Leave the box empty for suggestions from the definition and the examples so far.';

export function Examples({ path, corpus, progress, concepts }) {
  const [concept, bound] = useChoice(
    progress.concepts.find((one) => one.yes < ENOUGH)?.concept ?? concepts[0],
  );
  const [found, setFound] = useState(null);

  async function search(request, report) {
    const body = { ...request, concept, size: MOST_HITS };
    setFound(await post(`${path}/searches?limit=0`, body, report));
  }
  function onSearch(values, report) {
    const query = values.get("query").trim();
    return search({ ...(query && { [values.get("way")]: query }), where: whereOf(values) }, report);
  }
  async function paste(values, _, form) {
    const example = { text: values.get("text"), answers: { [concept]: "yes" } };
    await post(`${path}/examples`, { examples: [example] });
    form.reset();
    return `Added as an example of ${concept}.`;
  }

  const tally = progress.concepts.map((one) => `${one.concept}: ${count(one.yes, "example")}`);
  return html`
    <${Card} title="Find examples" about=${tally.join(" · ")}>
      <${Form} action=${onSearch}>
        <div class="row">
          <${Field} label="Concept" options=${concepts} ...${bound} />
          <${Field} label="Look for" name="query" type="search" grow />
          <${Field} label="How" name="way" options=${WAYS} />
          <${Submit}>Search<//>
        </div>
        <p class="soft">${HELP}</p>
        ${corpus.columns.length > 0 && html`<${More} title="Search only some texts"><${Filter} corpus=${corpus} /><//>`}
      <//>
      <${More} title="Paste an example from outside your texts">
        <${Form} action=${paste}>
          <${Field} label="A text from elsewhere" name="text" rows="3" required grow />
          <${Submit} kind="">Add as an example<//>
        <//>
      <//>
    <//>
    ${found?.request.concept === concept && html`<${Hits} key=${found.id} ...${{ path, concept, found, search }} />`}`;
}

function Hits({ path, concept, found: { id, matches, request }, search }) {
  function hit({ document_id, text, marks, label }) {
    const say = (answer) =>
      post(`${path}/labels`, {
        search_id: id,
        labels: [{ document_id, answers: { [concept]: answer } }],
      });
    const button = (answer) =>
      html`<${Button} action=${() => say(answer)} aria-pressed=${label === answer}>${capital(answer)}<//>`;
    const more = (report) => search({ like: [document_id], where: request.where }, report);
    return html`<${TextItem} key=${document_id} text=${text} marks=${marks}>
      ${["yes", "no"].map(button)}<${Button} action=${more}>More like this<//>
    <//>`;
  }
  const some = matches > MOST_HITS ? ` Here are ${number(MOST_HITS)} of them, at random.` : "";
  const order =
    matches === null
      ? "The most similar texts come first."
      : `${count(matches, "text")} with these words.${some}`;
  const page = ({ items }) =>
    items.length
      ? html`<p class="soft" role="status">${order} Answer for each that you read.</p>
          <ul class="list" aria-label="Hits">${items.map(hit)}</ul>`
      : html`<p role="status">Nothing was found that you have not read. Try other words, or search by meaning.</p>`;
  return html`<${Card} title="Is this an example of ${concept}?">
    <${Paged} path="${path}/searches/${id}/hits">${page}<//>
  <//>`;
}
