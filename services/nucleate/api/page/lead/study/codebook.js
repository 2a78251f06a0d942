// The concepts, and how they have changed.

import { finish, get, list, post } from "../../service.js";
import { confirms, FormButton } from "../../ui/dialogs.js";
import { Button, Field, orNull, useChoice } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { day } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { Text } from "../../ui/text.js";

const MEANINGS = {
  same: ["It means the same", "Every label stays as it is."],
  widened: ["It is wider: more texts count", "The noes most in doubt go into a batch to recode."],
  narrowed: ["It is narrower: fewer texts count", "Every yes goes into a batch to recode."],
  shifted: [
    "Both: some texts come in, others go",
    "Every yes, and the noes most in doubt, go into a batch to recode.",
  ],
};

export function Codebook({ path, study }) {
  async function revise(body, report) {
    const { job_id } = await post(`${path}/codebooks`, body);
    if (job_id) await finish(await get(`/v1/jobs/${job_id}`), report);
  }
  async function retire({ name, retired }) {
    const consequence = `${name} is no longer asked or predicted. Its labels stay, and you can bring it back.`;
    if (!retired && !(await confirms("Retire the concept", consequence))) return;
    await revise({ change: [{ concept: name, retired: !retired }] });
  }
  function row(concept, k) {
    const { name, definition, retired } = concept;
    function reword(values, report) {
      const meaning = values.get("meaning");
      const change = {
        concept: name,
        ...(values.get("name").trim() !== name && { name: values.get("name") }),
        ...(meaning && { meaning, definition: values.get("definition") }),
      };
      if (!(meaning || change.name)) throw new Error("Change the name or the definition.");
      const recode = Number(values.get("recode") ?? 0);
      return revise({ change: [change], recode, note: orNull(values, "note") }, report);
    }
    return html`<li key=${k}>
      <div>
        <strong><bdi>${name}</bdi></strong> ${retired && html`<span class="soft">(retired)</span>`}
        <${Text} parts=${[{ words: definition || "No definition yet." }]} />
      </div>
      <div class="choices">
        ${!retired && html`<${FormButton} label="Reword" title="Reword ${name}" verb="Save" action=${reword}><${Wording} ...${concept} /><//>`}
        <${Button} action=${() => retire(concept)}>${retired ? "Bring back" : "Retire"}<//>
      </div>
    </li>`;
  }
  return html`
    <${Card} title="Concepts" about="Coders get each change with their next text, and every label records the version that its coder saw.">
      <ul class="list" aria-label="Concepts">${study.concepts.map(row)}</ul>
      <${FormButton} label="Add a concept" verb="Add" kind="main" action=${(values) => revise({ add: [Object.fromEntries(values)] })}>
        <${Field} label="Name" name="name" required maxlength="200" grow />
        <${Field} label="Definition" name="definition" rows="4" grow hint="Texts that are coded already have no answer for it." />
      <//>
    <//>
    <${Card} title="Versions"><${Load} from=${() => list(`${path}/codebooks`)}>${Versions}<//><//>`;
}

function Wording({ name, definition }) {
  const [[written, boundText], [meaning, boundMeaning]] = [useChoice(definition), useChoice("")];
  const options = [
    ["", "Choose…"],
    ...Object.entries(MEANINGS).map(([key, [words]]) => [key, words]),
  ];
  const effect = MEANINGS[meaning]?.[1] ?? "";
  const hint = meaning && meaning !== "same" ? `${effect} So does the latest validation.` : effect;
  return html`
    <${Field} label="Name" name="name" initial=${name} required maxlength="200" grow />
    <${Field} label="Definition" name="definition" rows="5" grow ...${boundText} />
    ${
      written.trim() !== definition.trim() &&
      html`
      <${Field} label="How has its meaning changed?" name="meaning" required options=${options} hint=${hint} ...${boundMeaning} />
      ${["widened", "shifted"].includes(meaning) && html`<${Field} label="Noes to recode" name="recode" type="number" initial="50" min="0" max="5000" required />`}`
    }
    <${Field} label="A note for the report" name="note" grow />`;
}

function changesOf(now, before) {
  if (!before) return [`${now.name} added`];
  const reworded =
    now.meanings.length > before.meanings.length ? "changed its meaning" : "reworded";
  return [
    now.name !== before.name && `${before.name} renamed to ${now.name}`,
    now.definition !== before.definition && `${now.name} ${reworded}`,
    now.retired !== before.retired && `${now.name} ${now.retired ? "retired" : "brought back"}`,
  ].filter(Boolean);
}

function Versions(versions) {
  const row = ({ version, concepts, note, created_at }, k) => html`<li>
    <div>
      <strong>${version}.</strong> ${concepts.flatMap((one, n) => changesOf(one, versions[k - 1]?.concepts[n])).join("; ")}
      ${note && html`<p class="soft said"><bdi>${note}</bdi></p>`}
    </div>
    <span class="soft">${day(created_at)}</span>
  </li>`;
  return html`<ul class="list" aria-label="Versions">${versions.map(row).toReversed()}</ul>`;
}
