// How far the encoders have read a corpus.

import { get, startJob } from "../../service.js";
import { Button } from "../../ui/forms.js";
import { Card, Notes } from "../../ui/layout.js";
import { useLoad } from "../../ui/loading.js";
import { number } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";

// The job that prepares a corpus is kept, since only it can say why the work has stopped.
export const rememberWork = (id, job) => localStorage.setItem(`preparing ${id}`, job.id);

function Stopped({ corpus: { id, documents } }) {
  const job = localStorage.getItem(`preparing ${id}`);
  const { data } = useLoad(async () => job && get(`/v1/jobs/${job}`), [job]);
  const resume = async () => rememberWork(id, await startJob(`/v1/corpora/${id}/embeddings`));
  return html`
    <${Notes} notes=${[`The work has stopped. ${data?.error?.detail ?? ""}`]} />
    ${documents > 0 && html`<${Button} action=${resume}>Resume<//>`}`;
}

export function Preparing({ corpus }) {
  const { documents, embedded, embedding, engine_note } = corpus;
  if (documents ? embedded === documents : !embedding && !corpus.parent_id) return null;
  const rest = embedding ? "You can go on meanwhile." : "";
  return html`<${Card}>
    <progress aria-label="Texts prepared" max=${documents || 1} value=${embedded}></progress>
    <p class="soft">${number(embedded)} of ${number(documents)} texts are prepared. ${rest}</p>
    <${Notes} notes=${[engine_note]} />
    ${!embedding && html`<${Stopped} corpus=${corpus} />`}
  <//>`;
}

export function Stronger({ corpus }) {
  const { id, documents, embedded, stronger, stronger_embedded, strengthening } = corpus;
  if (!stronger || embedded < documents || stronger_embedded === documents) return null;
  const state = strengthening ? "You need not wait for it." : "It has stopped.";
  return html`
    <progress aria-label="Texts read by the stronger encoder" max=${documents} value=${stronger_embedded}></progress>
    <p class="soft">
      ${`A stronger encoder has read ${number(stronger_embedded)} of ${number(documents)} texts in the background. ${state}`}
    </p>
    <${Notes} notes=${[stronger.note]} />
    ${!strengthening && html`<${Button} action=${() => startJob(`/v1/corpora/${id}/embeddings`)}>Resume<//>`}`;
}
