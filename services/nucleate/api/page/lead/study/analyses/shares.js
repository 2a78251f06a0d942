// The analyses whose figures are shares of texts.

import { Field, orNull, someOrNull, Ticks } from "../../../ui/forms.js";
import { More, Table } from "../../../ui/layout.js";
import { capital, decimal, interval, number, percent, points } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";
import { Terms } from "../../../ui/terms.js";
import { Grouping, groupingOf } from "../parts/fields.js";
import { optionsOf } from "../parts/validations.js";

const TIMES = [
  ["", "Years, or plain numbers"],
  ["quarter", "Quarters"],
  ["month", "Months"],
];

export const needsColumns =
  (least) =>
  ({ columns }) =>
    columns.length < least &&
    `This needs ${least > 1 ? "two columns" : "a column"} of metadata. Add metadata under Texts.`;

const Concepts = ({ concepts }) =>
  concepts.length > 1 &&
  html`<${Ticks} label="Concepts" name="concepts" options=${concepts} initial=${concepts} />`;
const conceptsOf = (values) => ({ concepts: someOrNull(values, "concepts") });

function Cells({ rows, columns, reference, items }) {
  const compares = items.some((one) => one.difference);
  const row = (one) => [
    [one.concept, rows && one.row, one.column].filter(Boolean).join(" · "),
    number(one.documents),
    number(one.sampled),
    interval(one.prevalence, percent),
    ...(compares ? [interval(one.difference, points)] : []),
  ];
  const names = [
    ["Concept", rows, columns].filter(Boolean).join(" · "),
    "Texts",
    "Sampled",
    "Share",
    ...(compares ? [`Points above ${reference}`] : []),
  ];
  return html`<${More} title="The numbers"><${Table} name="Shares" columns=${names} rows=${items.map(row)} /><//>`;
}

export const trend = {
  title: "A trend over time",
  about: "The share of texts in each period, and its change in a year.",
  route: "trends",
  lacks: needsColumns(1),
  Fields: ({ columns, concepts }) => html`
    <div class="row">
      <${Field} label="Column of dates or years" name="time" options=${columns} initial=${columns.find((name) => /date|year|time/i.test(name))} />
      <${Field} label="In" name="period" options=${TIMES} />
      <${Field} label="A line for each" name="by" options=${[["", "No groups"], ...columns]} />
    </div>
    <${Concepts} concepts=${concepts} />`,
  request: (values) => ({
    time: values.get("time"),
    period: orNull(values, "period"),
    by: orNull(values, "by"),
    ...conceptsOf(values),
  }),
  Numbers(result) {
    const rows = result.slopes.map((one) => [
      [one.concept, result.rows && one.row].filter(Boolean).join(" · "),
      one.change ? interval(one.change, (share) => decimal(100 * share)) : one.note,
    ]);
    return html`
      <${Table} name="Slopes" columns=${["Concept", "Change in percentage points, per year or unit"]} rows=${rows} />
      <${Cells} ...${result} />`;
  },
};

export const table = {
  title: "A two-way table",
  about: "The share of texts by two columns, such as outlet and year.",
  route: "tables",
  lacks: needsColumns(2),
  Fields: ({ columns, concepts }) => html`
    <div class="row"><${Grouping} label="Rows" name="rows" columns=${columns} /></div>
    <div class="row"><${Grouping} label="Columns" name="columns" columns=${columns} initial=${columns[1]} /></div>
    <${Field} label="Row to compare the others with" name="reference" placeholder="The first" />
    <${Concepts} concepts=${concepts} />`,
  request(values) {
    const both = ["rows", "columns"].map((name) => groupingOf(values, name));
    const periods = Object.fromEntries(both.filter((one) => one.period).map(Object.values));
    return {
      rows: both[0].by,
      columns: both[1].by,
      periods,
      reference: orNull(values, "reference"),
      ...conceptsOf(values),
    };
  },
  Numbers: Cells,
};

export const overlaps = {
  title: "Concepts that occur together",
  about: "How often a text has two concepts.",
  route: "overlaps",
  lacks: ({ concepts, exclusive }) =>
    (concepts.length < 2 || exclusive) && "This needs two concepts that a text can both have.",
  Fields: Concepts,
  request: conceptsOf,
  Numbers({ items }) {
    const rows = items.map((one) => [
      `${one.concept} and ${one.other}`,
      interval(one.both, percent),
      interval(one.share_with_other, percent),
    ]);
    return html`<${Table} name="Overlaps" columns=${["Concepts", "Share of all texts", "Share of the first's texts"]} rows=${rows} />`;
  },
};

export const comparison = {
  title: "A comparison with another validation",
  about: "Whether the shares, or the model's accuracy, have moved since an earlier wave.",
  route: "comparisons",
  lacks: ({ others }) => !others.length && "This needs a second validation.",
  Fields: ({ others, concepts }) => html`
    <${Field} label="Compare with" name="earlier" options=${optionsOf(others)} />
    <${Concepts} concepts=${concepts} />`,
  request: (values) => ({ earlier: values.get("earlier"), ...conceptsOf(values) }),
  Numbers({ items }) {
    function row({ concept, measure, earlier, later, difference, moved, pooled }) {
      const [name, write] =
        measure === "prevalence" ? ["Share", percent] : [capital(measure), decimal];
      const figures = [earlier, later, difference, pooled].map((figure) => interval(figure, write));
      return [`${concept}: ${name}`, ...figures, moved ? "Yes" : "Not clearly"];
    }
    return html`
      <${Table} name="Changes" columns=${["Figure", "The other", "This one", "Difference", "Pooled", "Moved"]} rows=${items.map(row)} />
      <${Terms} of=${["Precision", "Recall", "F1"]} />`;
  },
};
