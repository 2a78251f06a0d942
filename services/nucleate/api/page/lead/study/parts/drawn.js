// The validations so far, and their top-ups.

import { post } from "../../../service.js";
import { DialogButton } from "../../../ui/dialogs.js";
import { Button, Field, Form, Submit } from "../../../ui/forms.js";
import { Card } from "../../../ui/layout.js";
import { count } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";

export function Drawn({ path, href, validations }) {
  function row(validation) {
    const { id, title, size, waiting, uncovered, stale } = validation;
    const said = [
      count(size, "text"),
      waiting ? `${count(waiting, "answer")} to go` : "finished",
      uncovered > 0 && `${count(uncovered, "text")} imported since`,
      stale && "its model learnt from labels that were undone since",
    ];
    return html`<li key=${id}>
      <div>${title}<p class="soft said">${said.filter(Boolean).join(" · ")}</p></div>
      <div class="choices">
        <${DialogButton} label="Top up" title="Top up ${title}">
          ${() => html`<${TopUp} ...${{ path, href, validation }} />`}
        <//>
      </div>
    </li>`;
  }
  return html`<${Card} title="Validations so far"><ul class="list">${validations.toReversed().map(row)}</ul><//>`;
}

function TopUp({ path, href, validation }) {
  const draw = (width) => async (report) => {
    await post(`${validation.path}/top-ups`, { width }, report);
    location.hash = href("coding");
  };
  async function plan(values, report) {
    const width = values.get("margin") / 50;
    const { by, period, design, where, imports, unit } = validation.request;
    const request = { by, period, design, where, imports, unit, width, model_of: validation.id };
    const { size } = await post(`${path}/validation-plans`, request, report);
    return html`
      <p role="status">That takes a sample of about ${count(size, unit ?? "text")} in all, before any second coding.</p>
      <${Button} kind="main" action=${draw(width)}>Draw more texts<//>`;
  }
  return html`
    <p>More texts are drawn for the same frozen model, without a look at the answers so far.</p>
    <${Form} action=${plan}>
      <${Field} label="Margin wanted, in percentage points" name="margin" type="number" min="0.01" max="50" step="any" required hint="1 gives a share like 4% ± 1." />
      <p><${Submit} kind="">How many would that take?<//></p>
    <//>
    <h3>If Results says that no sample covers some texts</h3>
    <${Button} action=${draw(null)}>Draw from those texts<//>`;
}
