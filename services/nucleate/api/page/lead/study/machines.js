// Language models: set one up, try its prompt, let it read, and see whether it helps.

import { download, get, list, post, put, remove, startJob } from "../../service.js";
import { confirms, DialogButton, FormButton } from "../../ui/dialogs.js";
import { FileChoice } from "../../ui/files.js";
import { Button, Field, Form, numberOrNull, orNull, Submit, Tick } from "../../ui/forms.js";
import { useJob } from "../../ui/jobs.js";
import { Card, More, Notes, Table } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, number, percent } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { NoServer, serversOf } from "./parts/servers.js";

const ABOUT =
  "A language model can read the likeliest texts, and its answers then help the study's own model. It never counts as a coder, so your estimates hold whatever it gets wrong.";
const ENDS = {
  documents: "It reached its budget of texts.",
  tokens: "It reached its budget of tokens.",
  "no more yeses": "It stopped since it found no more examples.",
  "nothing unread": "Nothing is left to read.",
  "switched off": "It was switched off.",
};

const settingsOf = (values) => ({
  name: values.get("name"),
  platform_id: orNull(values, "platform_id"),
  model: orNull(values, "model"),
  instructions: orNull(values, "instructions"),
  max_characters: Number(values.get("max_characters")),
  parallel: Number(values.get("parallel")),
  probabilities: values.has("probabilities"),
});

export function Machines({ path, study, me }) {
  const content = ([machines, servers]) => html`
    <${Card} about=${ABOUT}>
      ${!servers.length && html`<${NoServer} me=${me} kind="language-model server" />`}
      <${FormButton} kind="main" label="Add a language model" verb="Add" action=${(values) => post(`${path}/machines`, settingsOf(values))}>
        <${SettingsFields} servers=${servers} platform_id=${servers[0]?.id} />
      <//>
    <//>
    ${machines.map((one) => html`<${Machine} key=${one.id} path="${path}/machines/${one.id}" batches="${path}/batches" servers=${servers} ...${one} />`)}`;
  const from = () => Promise.all([list(`${path}/machines`), serversOf(study, ["language_model"])]);
  return html`<${Load} from=${from}>${content}<//>`;
}

const SettingsFields = ({
  servers,
  name,
  platform_id,
  model,
  instructions,
  max_characters = 12_000,
  parallel = 8,
  probabilities = true,
}) => html`
  <${Field} label="Name" name="name" initial=${name} required maxlength="200" grow />
  <div class="row">
    <${Field} label="Server" name="platform_id" initial=${platform_id ?? ""}
      options=${[...servers.map((one) => [one.id, one.name]), ["", "None: I bring its answers in a file"]]} />
    <${Field} label="The model's name there" name="model" initial=${model} grow />
  </div>
  <${Field} label="Instructions" name="instructions" initial=${instructions} rows="3" grow
    hint="The prompt's beginning, if not the usual one. Your codebook and some of your examples follow it." />
  <${More} title="More choices">
    <${Field} label="Longest part" name="max_characters" type="number" initial=${max_characters} min="200" max="2000000" required
      hint="In characters. A longer text is read in parts." />
    <${Field} label="Requests at a time" name="parallel" type="number" initial=${parallel} min="1" max="256" required />
    <${Tick} label="Ask how sure it is" name="probabilities" initial=${probabilities} />
  <//>`;

function Machine({ id, path, batches, servers, settings, destination }) {
  const change = (news) => put(path, { ...settings, ...news });
  const consequence = "Its answers are erased, except those that a validation froze.";
  const erase = async () =>
    (await confirms("Delete the language model", consequence)) && remove(path);
  const prompt = () =>
    html`<${Load} from=${() => get(`${path}/prompt`)}>${({ text }) => html`<pre dir="auto">${text}</pre>`}<//>`;
  const where = destination ? `Texts go to ${destination}.` : "Its answers come from a file.";
  return html`<${Card} title=${settings.name} about="${where}${settings.enabled ? "" : " It is switched off."}">
    <div class="row">
      <${FormButton} label="Settings" title=${settings.name} verb="Save" action=${(values) => change(settingsOf(values))}>
        <${SettingsFields} servers=${servers} ...${settings} />
      <//>
      <${DialogButton} label="Read the prompt">${prompt}<//>
      <${Button} action=${() => change({ enabled: !settings.enabled })}>Switch ${settings.enabled ? "off" : "on"}<//>
      <${Button} kind="danger" action=${erase}>Delete<//>
    </div>
    ${destination ? html`<${Trial} path=${path} /><${Reading} path=${path} />` : html`<${Answers} path=${path} />`}
    <${Assessment} id=${id} path=${path} batches=${batches} />
  <//>`;
}

function compared({ text, concept, label, score }) {
  const its = score === null ? "gave no answer" : `gives it ${percent(score, 0)}`;
  return html`<${TextItem} text=${text} said="${concept}: labelled ${label ? "yes" : "no"}, and it ${its}" />`;
}

function Trial({ path }) {
  async function run(values, report) {
    const { tokens, differing, items, notes } = await post(
      `${path}/trials`,
      { size: Number(values.get("size")) },
      report,
    );
    return html`
      <p role="status">It differs from ${number(differing)} of ${count(items.length, "label")}, and took ${count(tokens, "token")}.</p>
      <${Notes} notes=${notes} />
      <${More} title="Its answers, the furthest from yours first"><ul class="list">${items.map(compared)}</ul><//>`;
  }
  return html`
    <h3>Try the prompt</h3>
    <${Form} action=${run}>
      <div class="row">
        <${Field} label="Labelled texts to send" name="size" type="number" initial="20" min="1" max="200" required />
        <${Submit} kind="">Try it<//>
      </div>
    <//>`;
}

function Reading({ path }) {
  const tell = ({ documents, unanswered, tokens, ended_by }) =>
    `It read ${count(documents, "text")} in ${count(tokens, "token")}, and left ${number(unanswered)} unanswered. ${ENDS[ended_by]}`;
  const [follow, shown] = useJob(path, tell);
  async function start(values) {
    const budget = {
      documents: numberOrNull(values, "documents"),
      tokens: numberOrNull(values, "tokens"),
      stop_early: values.has("stop_early"),
    };
    const { destination, documents, tokens } = await post(`${path}/reading-plans`, budget);
    const plan = `Up to ${count(documents, "text")}, or about ${count(tokens, "token")}, go to ${destination}.`;
    if (await confirms("Send the texts", plan)) follow(await startJob(`${path}/readings`, budget));
  }
  return html`
    <h3>Let it read</h3>
    <p class="soft">Without a budget it reads up to a fifth of your texts. A token is about four letters. You see the plan before anything is sent.</p>
    <${Form} action=${start}>
      <div class="row">
        <${Field} label="At most texts" name="documents" type="number" min="1" />
        <${Field} label="At most tokens" name="tokens" type="number" min="1" />
        <${Submit}>Plan the reading<//>
      </div>
      <${Tick} label="Stop after 200 texts without a yes" name="stop_early" initial />
    <//>
    ${shown}`;
}

function Answers({ path }) {
  async function take(upload) {
    const { stored, notes } = await post(`${path}/imports`, upload());
    return html`<p class="done" role="status">${count(stored, "answer")} stored.</p><${Notes} notes=${notes} />`;
  }
  const hint =
    "It needs a column document_id, and one for each concept with yes and no, or with scores from 0 to 1.";
  return html`<${FileChoice} label="A file of its answers" hint=${hint}>
    ${({ upload }) => html`<${Button} kind="main" action=${() => take(upload)}>Take its answers<//>`}
  <//>`;
}

function Assessment({ id, path, batches }) {
  async function review(report) {
    const { size } = await post(batches, { size: 20, strategy: "review", machine_id: id }, report);
    return `${count(size, "text")} to code again, under Coding.`;
  }
  async function assess(report) {
    const { concepts, disagreements } = await get(`${path}/assessment`, report);
    const rows = concepts.map((one) => [
      one.concept,
      number(one.read),
      number(one.yeses),
      `${one.used ? "Yes" : "No"}. ${one.reason}`,
    ]);
    return html`
      <${Table} name="Its use" columns=${["Concept", "Texts read", "Its yeses", "Used"]} rows=${rows} />
      ${
        disagreements.length > 0 &&
        html`<${More} title="Where it contradicts your coders">
        <ul class="list">${disagreements.map(compared)}</ul>
        <${Button} action=${review}>Have these coded again<//>
      <//>`
      }`;
  }
  return html`
    <h3>How good it is</h3>
    <p class="soft">It is used only for concepts where your labels show that it helps. After a validation, Results has its own accuracy.</p>
    <div class="row">
      <${Button} action=${assess}>Does it help?<//>
      <${Button} action=${(report) => download(`${path}/answers?format=csv`, "answers.csv", report)}>Download its answers<//>
    </div>`;
}
