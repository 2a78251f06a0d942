import { Field } from "../../../ui/forms.js";
import { html } from "../../../ui/preact.js";

const PERIODS = [
  ["", "Its values"],
  ["year", "Dates, by year"],
  ["quarter", "Dates, by quarter"],
  ["month", "Dates, by month"],
];

// A column, under `name`, and how its dates are grouped, under `name` and "_period".
export const Grouping = ({ label, name, columns, none, initial, period }) => html`
  <${Field} label=${label} name=${name} options=${none ? [["", none], ...columns] : columns} initial=${initial} />
  <${Field} label="Read as" aria-label="${label}: read as" name="${name}_period" options=${PERIODS} initial=${period} />`;

export function groupingOf(values, name) {
  const by = values.get(name) || null;
  return { by, period: (by && values.get(`${name}_period`)) || null };
}
