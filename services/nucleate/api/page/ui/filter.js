// A filter on the texts' metadata, as part of a form.

import { list, withQuery } from "../service.js";
import { Field, useChoice } from "./forms.js";
import { useLoad } from "./loading.js";
import { html, useId, useState } from "./preact.js";

export function Filter({ corpus }) {
  const [size, setSize] = useState(1);
  if (!corpus.columns.length) return null;
  return html`<fieldset>
    <legend>Filter</legend>
    <small>Give a value, or a range of numbers or of dates like 2024-01-31. Name a column again for
      a second value.</small>
    ${Array.from({ length: size }, () => html`<${Condition} corpus=${corpus} />`)}
    <button type="button" class="plain" onClick=${() => setSize(size + 1)}>Add a condition</button>
  </fieldset>`;
}

function Condition({ corpus }) {
  const [column, bound] = useChoice("");
  const id = useId();
  const url = withQuery(`/v1/corpora/${corpus.id}/values`, { column });
  const { data } = useLoad(async () => (column ? list(url, 200) : []), [url]);
  return html`<div class="row">
    <${Field} label="Column" name=${column && "where"} options=${[["", "Any text"], ...corpus.columns]} ...${bound} />
    ${
      column &&
      html`
      <${Field} label="Is" name="is" list=${id} autocomplete="off" />
      <${Field} label="Or from" name="min" size="10" />
      <${Field} label="To" name="max" size="10" />
      <datalist id=${id}>${data?.map(({ value }) => html`<option value=${value}></option>`)}</datalist>`
    }
  </div>`;
}

export function whereOf(values) {
  const where = new Map();
  for (const [k, column] of values.getAll("where").entries()) {
    const [is, min, max] = ["is", "min", "max"].map(
      (name) => values.getAll(name)[k].trim() || null,
    );
    const earlier = where.get(column);
    if (Boolean(is) === Boolean(min || max)) {
      throw new Error(`The filter needs either a value or a range for “${column}”.`);
    }
    if (earlier && !(is && Array.isArray(earlier))) {
      throw new Error(`The filter names “${column}” twice. Give it several values, or one range.`);
    }
    where.set(column, is ? [...(earlier ?? []), is] : { min, max });
  }
  return where.size ? Object.fromEntries(where) : null;
}

export function whereInWords(where) {
  const said = (wanted) =>
    typeof wanted === "object" && !Array.isArray(wanted)
      ? `from ${wanted.min ?? "the first"} to ${wanted.max ?? "the last"}`
      : [wanted].flat().join(" or ");
  return Object.entries(where ?? {})
    .map(([column, wanted]) => `${column} ${said(wanted)}`)
    .join(", ");
}
