// Why a model says what it does of one text.

import { post } from "../../../service.js";
import { DialogButton } from "../../../ui/dialogs.js";
import { Field, useChoice } from "../../../ui/forms.js";
import { Notes } from "../../../ui/layout.js";
import { Load } from "../../../ui/loading.js";
import { decimal, percent } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";
import { Text, TextItem } from "../../../ui/text.js";

// `owner` is the path of the study, or of a validation.
export const Why = (props) => html`
  <${DialogButton} kind="plain" label="Ask the model" title="What the model makes of this text">
    ${() => html`<${Explanation} ...${props} />`}
  <//>`;

export function verdict({ predicted, probability }) {
  if (probability === null) return "Not known: the concept has no example";
  return `${predicted ? "Yes" : "No"}, at a probability of ${percent(probability, 0)}`;
}

function Explanation({ owner, id, concepts }) {
  const [concept, bound] = useChoice(concepts[0]);
  const from = (report) =>
    post(`${owner}/model/explanations`, { concept, document_id: id }, report);
  const near = ({ text, label, similarity }) =>
    html`<${TextItem} text=${text} said="Labelled ${label} · similarity ${decimal(similarity)} of 1" />`;
  const content = (found) => html`
    <p role="status"><strong>${verdict(found)}.</strong></p>
    ${found.sentence && html`<h3>The most telling sentence</h3><${Text} parts=${[{ words: found.sentence }]} />`}
    <h3>The nearest labelled texts</h3>
    <ul class="list">${found.examples.map(near)}</ul>
    <${Notes} notes=${found.notes} />`;
  return html`
    <${Field} label="Concept" options=${concepts} ...${bound} />
    <${Load} from=${from} keys=${[concept]} costly>${content}<//>`;
}
