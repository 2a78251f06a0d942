// Sentences and paragraphs are corpora of their own, which follow the whole texts.

import { list, startJob } from "../../service.js";
import { Button } from "../../ui/forms.js";
import { html } from "../../ui/preact.js";
import { rememberWork } from "./preparing.js";

export function Units({ corpus }) {
  async function choose(unit) {
    const isMade = (one) => one.parent_id === corpus.id && one.unit === unit && one.documents;
    let id = (await list("/v1/corpora")).find(isMade)?.id;
    if (!id) {
      const job = await startJob(`/v1/corpora/${corpus.id}/units`, { unit });
      id = job.subject;
      rememberWork(id, job);
    }
    location.hash = `#/new/${id}`;
  }
  return html`<div class="row">
    ${["sentence", "paragraph"].map((unit) => html`<${Button} action=${() => choose(unit)}>Study their ${unit}s<//>`)}
  </div>`;
}
