import { Field, useChoice } from "../../../ui/forms.js";
import { html } from "../../../ui/preact.js";

const PERIODS = [
  ["", "Its values"],
  ["year", "Dates, by year"],
  ["quarter", "Dates, by quarter"],
  ["month", "Dates, by month"],
];

// A column, under `name`, and how its dates are grouped, under `name` and "_period".
export function Grouping({ label, name, columns, none, initial, period }) {
  const [column, bound] = useChoice(initial ?? (none ? "" : columns[0]));
  const likely = /(?<![a-z])(date|datum|fecha)/i.test(column) ? "year" : "";
  return html`
    <${Field} label=${label} name=${name} options=${none ? [["", none], ...columns] : columns} ...${bound} />
    <${Field} key=${column} label="Read as" aria-label="${label}: read as" name="${name}_period" options=${PERIODS} initial=${(column === initial && period) || likely} />`;
}

export function groupingOf(values, name) {
  const by = values.get(name) || null;
  return { by, period: (by && values.get(`${name}_period`)) || null };
}
