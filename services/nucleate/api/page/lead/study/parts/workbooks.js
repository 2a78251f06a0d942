import { download, post } from "../../../service.js";
import { FileChoice } from "../../../ui/files.js";
import { Button, Form, Submit, someOrNull, Ticks } from "../../../ui/forms.js";
import { Card, Notes } from "../../../ui/layout.js";
import { count } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";

export function Workbooks({ path, team, me }) {
  function handOut(values, report) {
    const coders = someOrNull(values, "coders");
    if (!coders) throw new Error("Tick who gets a workbook.");
    return download(`${path}/sheets`, "workbooks.zip", report, {
      coders,
      format: values.get("format"),
    });
  }
  async function takeBack(upload) {
    const {
      coders,
      answered,
      changed,
      notes,
      new: added,
    } = await post(`${path}/returns`, upload());
    const words = answered
      ? `${coders.join(", ")}: ${count(answered, "text")} answered, ${added} of them new and ${changed} changed.`
      : "The file has no answers.";
    return html`<p class="done" role="status">${words}</p><${Notes} notes=${notes} />`;
  }
  const about =
    "The waiting texts are shared out in one workbook each. They stay that coder's until it comes back.";
  return html`<${Card} title="Coding in Excel" about=${about}>
    <${Form} action=${handOut}>
      <${Ticks} label="Workbooks for" name="coders" options=${[...team, me.name]} initial=${team.length ? team : [me.name]} />
      <div class="row">
        <${Submit} kind="" name="format" value="xlsx">Download the workbooks<//>
        <${Submit} kind="plain" name="format" value="prodigy">Or as tasks for Prodigy<//>
      </div>
    <//>
    <${FileChoice} label="A returned workbook" unread>
      ${({ upload }) => html`<${Button} kind="main" action=${() => takeBack(upload)}>Take its answers<//>`}
    <//>
  <//>`;
}
