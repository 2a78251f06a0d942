// From a file to a study: choose the texts, and write the concepts while they are prepared.

import { get, list, post } from "../service.js";
import { useDraft } from "../ui/drafts.js";
import { Field, Form, Submit, Tick } from "../ui/forms.js";
import { Card, Heading, More, Notes } from "../ui/layout.js";
import { Load, Watch } from "../ui/loading.js";
import { html } from "../ui/preact.js";
import { Excerpt } from "../ui/text.js";
import { CorpusList, sizeOf } from "./texts/corpora.js";
import { Import } from "./texts/import.js";
import { Preparing } from "./texts/preparing.js";
import { Units } from "./texts/units.js";

const BLANK = { name: "", definition: "" };

export function NewStudy({ id }) {
  const chosen = (corpus) => html`
    <${Preparing} corpus=${corpus} /><${Chosen} corpus=${corpus} /><${Concepts} corpus=${corpus} />`;
  return html`
    <${Heading}>Start a study<//>
    ${id ? html`<${Watch} from=${() => get(`/v1/corpora/${id}`)}>${chosen}<//>` : html`<${Choice} />`}`;
}

function Choice() {
  function goOn(id) {
    location.hash = `#/new/${id}`;
  }
  const known = (corpora) => html`
    <${CorpusList} title="Or use texts that are here already" place="new" corpora=${corpora.filter((one) => one.documents)} />`;
  return html`
    <${Card} title="1. Choose your texts"><${Import} label="A file of texts" onImported=${goOn} /><//>
    <${Load} from=${() => list("/v1/corpora")}>${known}<//>`;
}

function Chosen({ corpus }) {
  const path = `/v1/corpora/${corpus.id}`;
  const from = () => Promise.all([list(`${path}/documents`, 1), list(`${path}/imports`)]);
  const content = ([[first], imports]) => html`
    ${first && html`<${Excerpt} text=${first.text ?? ""} />`}
    <${Notes} notes=${imports.flatMap((one) => one.notes)} />`;
  const other = corpus.parent_id
    ? html`<p><a href="#/new/${corpus.parent_id}">Study the whole texts instead</a></p>`
    : html`<${More} title="Code sentences or paragraphs instead"><${Units} corpus=${corpus} /><//>`;
  return html`<${Card} title=${corpus.name} about="${sizeOf(corpus)}. The first is:">
    <${Load} from=${from}>${content}<//>
    ${other}
  <//>`;
}

function Concepts({ corpus }) {
  const start = { name: "", exclusive: false, concepts: [BLANK] };
  const [draft, keep] = useDraft(`new study ${corpus.parent_id ?? corpus.id}`, start);
  const change = (news) => keep({ ...draft, ...news });

  async function create() {
    const nameless = draft.concepts.findIndex((one) => !one.name.trim() && one.definition.trim());
    if (nameless >= 0) throw new Error(`Concept ${nameless + 1} needs a name.`);
    const concepts = draft.concepts.filter((one) => one.name.trim());
    const team = { coders: [], context: Boolean(corpus.parent_id) };
    const study = { ...draft, concepts, corpus_id: corpus.id, team };
    const { id } = await post("/v1/studies", study);
    keep(undefined);
    location.hash = `#/study/${id}/examples`;
  }

  function row(concept, k) {
    const bind = (field) => ({
      value: concept[field],
      onInput: ({ target }) =>
        change({ concepts: draft.concepts.with(k, { ...concept, [field]: target.value }) }),
    });
    return html`<div class="row concept">
      <${Field} label="Concept ${k + 1}" maxlength="200" required=${k === 0} ...${bind("name")} />
      <${Field} label="Definition ${k + 1}" rows="2" grow ...${bind("definition")} />
    </div>`;
  }

  function add({ target: { form } }) {
    change({ concepts: [...draft.concepts, BLANK] });
    setTimeout(() => [...form.querySelectorAll(".concept input")].at(-1).focus());
  }

  const about =
    "Coders see the definitions, and the model uses them too. Write them in the language of your texts. You can change them later.";
  return html`<${Card} title="2. Write your concepts" about=${about}>
    <${Form} action=${create} deliberate>
      <${Field} label="Name of the study" required maxlength="200" grow value=${draft.name}
        onInput=${({ target }) => change({ name: target.value })} />
      ${draft.concepts.map(row)}
      <p><button type="button" onClick=${add}>Add a concept</button></p>
      <${Tick} label="A text can have only one of these concepts" checked=${draft.exclusive}
        onChange=${({ target }) => change({ exclusive: target.checked })} />
      <p><${Submit}>Create the study<//></p>
    <//>
  <//>`;
}
