// The answers that the service has refused, with the ways to get them back.

import { saveAs } from "../service.js";
import { Card } from "../ui/layout.js";
import { count } from "../ui/numbers.js";
import { html } from "../ui/preact.js";

export function Refused({ outbox }) {
  const { refused } = outbox;
  if (!refused.length) return null;
  const reasons = [...new Set(refused.map((one) => one.refusal))].join(" ");
  const kept = refused.map(({ body, opening, refusal }) => ({ ...body, opening, refusal }));
  const save = () => saveAs(new Blob([JSON.stringify(kept, null, 1)]), "unsaved-answers.json");
  return html`<${Card} title="${count(refused.length, "answer")} not saved">
    <p class="error" role="alert">${reasons}</p>
    <p>They are kept on this device. Ask the study's lead, then try again, or send the lead a copy.</p>
    <div class="row">
      <button type="button" onClick=${() => outbox.retry()}>Try again</button>
      <button type="button" onClick=${save}>Download a copy</button>
    </div>
  <//>`;
}
