import { list } from "../service.js";
import { Card, Heading } from "../ui/layout.js";
import { Watch } from "../ui/loading.js";
import { count } from "../ui/numbers.js";
import { html } from "../ui/preact.js";

export function CoderHome() {
  const row = ({ study_id, name, left }) => html`<li>
    <a href="#/code/${study_id}" dir="auto">${name}</a>
    <span class="soft">${count(left, "text")} waiting</span>
  </li>`;
  const content = (studies) => html`
    <${Heading}>Your studies<//>
    <${Card} about=${!studies.length && "You are not in a study yet. Ask its lead for a link."}>
      <ul class="list">${studies.map(row)}</ul>
    <//>`;
  return html`<${Watch} from=${() => list("/v1/me/studies")}>${content}<//>`;
}
