// What to draw next.

import { post } from "../../../service.js";
import { Filter, whereOf } from "../../../ui/filter.js";
import { Field, Form, Submit, someOrNull, Ticks, useChoice } from "../../../ui/forms.js";
import { More } from "../../../ui/layout.js";
import { count, percent } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";

export const STRATEGIES = {
  auto: [
    "Most useful to the model",
    "The uncertain texts that tell the model most about the rest. This saves the most coding.",
  ],
  strata: [
    "By similarity",
    "Some texts from each stratum, or band, of similarity to your examples. It shows whether they miss a side of the concept.",
  ],
  review: [
    "Likely mistakes",
    "Coded texts whose labels the model contradicts most, for another look.",
  ],
  random: ["At random", "Every text has the same chance. Of a rare concept it finds few examples."],
  margin: ["Closest calls", "The texts about which the model is least sure."],
  diverse: [
    "Varied close calls",
    "Texts about which the model is unsure, and which differ from each other.",
  ],
  find: [
    "Likeliest examples",
    "The texts most likely to have a concept, if you want to find and read them all.",
  ],
  clusters: [
    "A varied start",
    "A typical text of each cluster of similar texts, for a start without examples.",
  ],
};
const OVERLAPS = new Map([
  [0, "None"],
  [0.2, "A fifth"],
  [0.5, "Half"],
  [1, "All"],
]);

// The names of those who can be given texts, without the lead's own.
export const teamOf = (study, coders, me) =>
  coders
    .filter(
      ({ name, excluded }) =>
        !excluded && name !== me.name && (study.team.coders?.includes(name) ?? true),
    )
    .map(({ name }) => name);

export function Drawing({ path, study, corpus, concepts, team, me }) {
  const [strategy, bound] = useChoice("auto");
  async function draw(values, report) {
    const asked = Number(values.get("size"));
    const request = {
      size: asked,
      strategy,
      overlap: Number(values.get("overlap")),
      concepts: someOrNull(values, "concepts"),
      coders: someOrNull(values, "coders"),
      where: whereOf(values),
    };
    const { number, size } = await post(`${path}/batches`, request, report);
    return `Batch ${number} has ${count(size, "text")}${size < asked ? ": no more were left" : ""}.`;
  }
  const usual = study.team.overlap || (team.length > 1 ? 0.2 : 0);
  const overlaps = new Map([...OVERLAPS, [usual, OVERLAPS.get(usual) ?? percent(usual, 0)]]);
  const names = Object.entries(STRATEGIES).map(([key, [name]]) => [key, name]);
  return html`<${Form} action=${draw}>
    <div class="row">
      <${Field} label="Texts" name="size" type="number" initial="40" min="1" max="5000" required />
      <${Field} label="Which" options=${names} aria-describedby="strategy" ...${bound} />
      <${Field} label="Coded by two" name="overlap" options=${[...overlaps]} initial=${usual} />
      <${Submit}>Draw a batch<//>
    </div>
    <p class="soft" id="strategy">${STRATEGIES[strategy][1]}</p>
    ${team.length === 1 && html`<p class="soft">With one coder, you are the second of any two.</p>`}
    <${More} title="Only some texts, concepts or coders">
      <${Filter} corpus=${corpus} />
      <${Ticks} label="Pick for these concepts" hint="With none ticked, for all. Coders answer every concept." name="concepts" options=${concepts} />
      <${Ticks} label="Share equally among" hint="With none ticked, a text goes to whoever asks next." name="coders" options=${[...team, me.name]} />
    <//>
  <//>`;
}
