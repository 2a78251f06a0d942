// A study's validations, and the choice among them.

import { list } from "../../../service.js";
import { whereInWords } from "../../../ui/filter.js";
import { Field, useChoice } from "../../../ui/forms.js";
import { Card } from "../../../ui/layout.js";
import { Load } from "../../../ui/loading.js";
import { day } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";

// Each has its `path`, its `title`, and how many answers are `waiting`.
export async function loadValidations(path) {
  const [validations, batches] = await Promise.all([
    list(`${path}/validations`),
    list(`${path}/batches`),
  ]);
  return validations.map((one) => {
    const open = batches.filter((batch) => batch.validation_id === one.id && !batch.released_at);
    const waiting = open.reduce((sum, batch) => sum + batch.waiting, 0);
    const covers = whereInWords(one.request.where) || (one.request.imports && "some files");
    const title = [
      `Validation ${one.number}`,
      day(one.created_at),
      covers,
      waiting && "being coded",
    ];
    return {
      ...one,
      waiting,
      path: `${path}/validations/${one.id}`,
      title: title.filter(Boolean).join(", "),
    };
  });
}

export const optionsOf = (validations) => validations.map(({ id, title }) => [id, title]);

// A sample that is still being coded says little, so one that is finished comes first.
export const usual = (validations) =>
  validations.findLast((one) => !one.waiting) ?? validations.at(-1);

// The function within gets the chosen validation, and all of them.
export function OfValidation({ path, href, lacking, children }) {
  const [id, bound] = useChoice(null);
  function content(all) {
    if (!all.length) {
      return html`<${Card}><p>${lacking} <a href=${href("validate")}>Go to Validation</a></p><//>`;
    }
    const chosen = all.find((one) => one.id === id) ?? usual(all);
    return html`
      ${all.length > 1 && html`<${Field} label="Sample to read" options=${optionsOf(all)} ...${bound} value=${chosen.id} />`}
      <div key=${chosen.id}>${children(chosen, all)}</div>`;
  }
  return html`<${Load} from=${() => loadValidations(path)}>${content}<//>`;
}

// The function within gets the path of the chosen model's owner, and its validation if it has one.
export function OfModel({ path, prefersFrozen, children }) {
  const [id, bound] = useChoice(null);
  function content(all) {
    const chosen = id === null && prefersFrozen ? usual(all) : all.find((one) => one.id === id);
    const frozen = optionsOf(all).map(([key, title]) => [key, `That of ${title}`]);
    const options = [["", "The present one, with every label so far"], ...frozen];
    const hint = chosen
      ? "Its accuracy is the one under Results. It has learnt nothing since."
      : "Its accuracy has not been measured. The figures under Results are a frozen model's.";
    return html`
      ${all.length > 0 && html`<${Field} label="Model" options=${options} hint=${hint} ...${bound} value=${chosen?.id ?? ""} />`}
      <div key=${chosen?.id}>${children(chosen?.path ?? path, chosen)}</div>`;
  }
  return html`<${Load} from=${() => loadValidations(path)}>${content}<//>`;
}
