import { Field, orNull, Tick, useChoice } from "../../../ui/forms.js";
import { More, Table } from "../../../ui/layout.js";
import { count, interval, number } from "../../../ui/numbers.js";
import { html, useState } from "../../../ui/preact.js";
import { needsColumns } from "./shares.js";

const FAMILIES = [
  ["logit", "Logit"],
  ["linear", "Linear"],
];
const READINGS = [
  ["", "Numbers if it has numbers"],
  ["categorical", "Categories"],
  ["year", "Dates, by year"],
  ["quarter", "Dates, by quarter"],
  ["month", "Dates, by month"],
];
const POPULATIONS = [
  ["", "These texts"],
  ["process", "Whatever produced them, as is usual in a regression"],
];

function Covariate({ columns, k }) {
  return html`<div class="row">
    <${Field} label="Predictor ${k + 1}" name="covariate" options=${[["", "None"], ...columns]} />
    <${Field} label="Read as" aria-label="Predictor ${k + 1}: read as" name="reading" options=${READINGS} />
    <${Field} label="Reference category" aria-label="Predictor ${k + 1}: reference category" name="reference" placeholder="The first" />
  </div>`;
}

function Fields({ columns, concepts }) {
  const [size, setSize] = useState(2);
  const [[concept, boundConcept], [outcome, boundOutcome]] = [
    useChoice(concepts[0]),
    useChoice(""),
  ];
  const factors = [["", "None"], ...(outcome ? [concept] : []), ...columns];
  return html`
    <div class="row">
      <${Field} label="Concept" name="concept" options=${concepts} ...${boundConcept} />
      <${Field} label="Outcome" name="outcome" options=${[["", "The concept"], ...columns.map((name) => [name, `${name}, with the concept as a predictor`])]} ...${boundOutcome} />
      <${Field} label="Kind" name="family" options=${FAMILIES} />
    </div>
    ${Array.from({ length: size }, (_, k) => html`<${Covariate} columns=${columns} k=${k} />`)}
    <button type="button" class="plain" onClick=${() => setSize(size + 1)}>Add a predictor</button>
    <${More} title="Interaction, clusters and missing values">
      <div class="row">
        <${Field} label="Interaction of" name="factor" options=${factors} />
        <${Field} label="With" name="factor" options=${factors} />
      </div>
      <${Field} label="Intervals are about" name="population" options=${POPULATIONS} />
      <${Field} label="Cluster by" name="cluster" options=${[["", "Nothing"], ...columns]} hint="A column whose texts go together, such as the author." />
      <${Tick} label="Leave out texts that lack a value" name="drop_missing" />
    <//>`;
}

function request(values) {
  const [readings, references] = [values.getAll("reading"), values.getAll("reference")];
  const chosen = values
    .getAll("covariate")
    .map((name, k) => ({ name, reading: readings[k], reference: references[k].trim() }))
    .filter(({ name }) => name);
  const byName = (field, some) =>
    Object.fromEntries(some.filter((one) => one[field]).map((one) => [one.name, one[field]]));
  const isCategorical = ({ reading }) => reading === "categorical";
  const factors = values.getAll("factor").filter(Boolean);
  if (factors.length === 1) throw new Error("An interaction needs two columns.");
  if (!(chosen.length || factors.length || values.get("outcome")))
    throw new Error("Choose a predictor.");
  const concept = values.get("concept");
  return {
    concept,
    outcome: orNull(values, "outcome"),
    family: values.get("family"),
    covariates: [
      ...new Set([
        ...chosen.map(({ name }) => name),
        ...factors.filter((name) => name !== concept),
      ]),
    ],
    interactions: factors.length ? [factors] : [],
    categorical: chosen.filter(isCategorical).map(({ name }) => name),
    periods: byName(
      "reading",
      chosen.filter((one) => !isCategorical(one)),
    ),
    references: byName("reference", chosen),
    population: orNull(values, "population"),
    cluster: orNull(values, "cluster"),
    drop_missing: values.has("drop_missing"),
  };
}

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

function Numbers({ items, family, outcome, documents, coded, references }) {
  const rows = items.map((one) => [
    one.term,
    interval(one, figure),
    figure(one.std_error),
    one.p_value < 0.001 ? "< 0.001" : one.p_value.toFixed(3),
  ]);
  const bases = Object.entries(references).map(([column, value]) => `${value} for ${column}`);
  const scale = family === "logit" ? `the log-odds of ${outcome}` : outcome;
  return html`
    <${Table} name="Coefficients" columns=${["Term", "Coefficient", "Standard error", "p"]} rows=${rows} />
    <p class="soft">
      ${`A coefficient is the change in ${scale}. It is about ${count(documents, "text")}, and rests on ${number(coded)} coded ones.`}
      ${bases.length > 0 && ` The reference is ${bases.join(", and ")}.`}
    </p>`;
}

export const regression = {
  title: "A regression",
  about: "How a concept goes with several columns at once.",
  route: "regressions",
  lacks: needsColumns(1),
  Fields,
  request,
  Numbers,
};
