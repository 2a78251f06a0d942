// Coding in Label Studio or doccano.

import { get, post, put, remove } from "../../service.js";
import { confirms } from "../../ui/dialogs.js";
import { Button, Field, Form, numberOrNull, Submit } from "../../ui/forms.js";
import { Card, Notes } from "../../ui/layout.js";
import { Watch } from "../../ui/loading.js";
import { count, number } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { NoServer, serversOf } from "./parts/servers.js";

const ABOUT =
  "Your coders can stay in Label Studio or doccano. The waiting texts are sent there, without ids or scores, and the answers come back by themselves.";

export function Platform({ path, study, me }) {
  const url = `${path}/link`;
  const linkOf = () =>
    get(url).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  const content = ([link, servers]) => html`
    ${link && html`<${State} url=${url} ...${link} />`}
    <${Card} title=${link ? "The link's settings" : "Link a platform"} about=${ABOUT}>
      ${
        servers.length
          ? html`<${Settings} url=${url} servers=${servers} settings=${link?.settings} />`
          : html`<${NoServer} me=${me} kind="annotation platform" />`
      }
    <//>`;
  return html`<${Watch} from=${() => Promise.all([linkOf(), serversOf(study, ["label_studio", "doccano"])])}>${content}<//>`;
}

function State({ url, project, last, synced_at, error }) {
  const sync = (deletions) => (report) => post(`${url}/syncs`, { deletions }, report);
  const consequence =
    "The labels stay here. The project and its texts stay on the platform, until you delete them there.";
  const unlink = async () => (await confirms("Unlink", consequence)) && remove(url);
  const news = last
    ? `Project ${project} was synced at ${new Date(synced_at).toLocaleString("en-GB")}: ${count(last.pushed, "text")} sent, ${count(last.new, "new answer")}, ${number(last.edited)} edited and ${number(last.withdrawn)} withdrawn.`
    : "It has not been synced yet.";
  const held = () => html`
    <p class="note">${count(last.held, "answer")} were deleted there, and still count here.</p>
    <div class="row">
      <${Button} action=${sync("follow")}>Withdraw them here too<//>
      <${Button} action=${sync("keep")}>Keep them<//>
    </div>`;
  return html`<${Card} title="Linked">
    <p>${news}</p>
    <${Notes} notes=${[error, ...(last?.notes ?? [])]} />
    ${last?.held > 0 && held()}
    <div class="row">
      <${Button} kind="main" action=${sync(null)}>Sync now<//>
      <${Button} kind="danger" action=${unlink}>Unlink<//>
    </div>
  <//>`;
}

const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function Settings({ url, servers, settings }) {
  async function save(values) {
    const accounts = linesOf(values.get("coders")).map((line) => {
      const [account, name] = line.split(/\s*=\s*/);
      return [account, name || account];
    });
    const size = numberOrNull(values, "size");
    await put(url, {
      platform_id: values.get("platform_id"),
      coders: accounts.length ? Object.fromEntries(accounts) : null,
      leads: linesOf(values.get("leads")),
      poll_seconds: numberOrNull(values, "poll_seconds"),
      continuous: size && { ...settings?.continuous, size },
    });
    return "Saved.";
  }
  const accounts = Object.entries(settings?.coders ?? {}).map((pair) => pair.join(" = "));
  return html`<${Form} action=${save} deliberate>
    <${Field} label="Platform" name="platform_id" options=${servers.map((one) => [one.id, `${one.name} (${one.url})`])} initial=${settings?.platform_id} />
    <${Field} label="Accounts" name="coders" rows="3" grow initial=${accounts.join("\n")}
      hint="One on each line, as: account there = coder's name here. Left empty, every account codes under its own name." />
    <${Field} label="Accounts of leads" name="leads" rows="1" grow initial=${settings?.leads.join("\n")}
      hint="In Label Studio, their edits of others' answers are decisions." />
    <${Field} label="Seconds between syncs" name="poll_seconds" type="number" min="5" max="86400" initial=${settings ? settings.poll_seconds : 30} hint="Left empty, only when you ask." />
    <${Field} label="Keep drawing batches of" name="size" type="number" min="1" max="5000" initial=${settings?.continuous?.size}
      hint="The next is drawn when the last is nearly coded, until you validate. Left empty, you draw them." />
    <p><${Submit}>${settings ? "Save" : "Link the study"}<//></p>
  <//>`;
}
