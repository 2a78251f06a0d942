// For administrators: who leads studies, and where texts may be sent.

import { list, post, put, remove } from "../service.js";
import { confirms, FormButton } from "../ui/dialogs.js";
import { Button, Field, Form, orNull, Submit, Tick } from "../ui/forms.js";
import { Card, Heading } from "../ui/layout.js";
import { Watch } from "../ui/loading.js";
import { capital } from "../ui/numbers.js";
import { html, useState } from "../ui/preact.js";
import { newLink, revokeAll, ShownLink, validTokens } from "./links.js";

const KINDS = {
  language_model: "Language model",
  label_studio: "Label Studio",
  doccano: "doccano",
};

export function Administration({ me }) {
  if (me.role !== "administrator") return html`<${Heading}>This is for administrators<//>`;
  const content = ([tokens, servers]) =>
    html`<${Leads} tokens=${tokens} me=${me} /><${Servers} servers=${servers} me=${me} />`;
  return html`
    <${Heading}>Administration<//>
    <${Watch} from=${() => Promise.all([validTokens(), list("/v1/platforms")])}>${content}<//>`;
}

function Leads({ tokens, me }) {
  const [links, setLinks] = useState({});
  const keyOf = ({ lab, name }) => JSON.stringify([lab, name]);
  const others = tokens.filter((one) => one.role !== "coder" && keyOf(one) !== keyOf(me));
  const accounts = new Map(others.map((one) => [keyOf(one), one]));

  async function issue(account) {
    if (keyOf(account) === keyOf(me)) throw new Error("That is your own name.");
    const lapses = `The link that ${account.name} has now stops working.`;
    if (accounts.has(keyOf(account)) && !(await confirms("Renew the link", lapses))) return;
    setLinks({ ...links, [keyOf(account)]: await newLink(account) });
  }
  const revoke = async (account) =>
    (await confirms("Revoke the link", `${account.name} is signed out. Their work stays.`)) &&
    revokeAll(account);
  const invite = (values) =>
    issue({
      name: values.get("name").trim(),
      lab: values.get("lab").trim(),
      role: values.get("role"),
    });

  const row = ([key, account]) => html`<li key=${key}>
    <div><bdi>${account.name}</bdi> <p class="soft said">${capital(account.role)} in the lab ${account.lab}</p></div>
    <div class="choices">
      <${Button} kind="plain" action=${() => issue(account)}>Renew the link<//>
      <${Button} kind="plain" action=${() => revoke(account)}>Revoke the link<//>
    </div>
  </li>`;
  const about =
    "A lead runs the studies of one lab, and invites its coders. Labs do not see each other's work.";
  return html`<${Card} title="Leads" about=${about}>
    <ul class="list">${[...accounts].map(row)}</ul>
    <${Form} action=${invite}>
      <div class="row">
        <${Field} label="Their name" name="name" required maxlength="200" grow />
        <${Field} label="Their lab" name="lab" initial=${me.lab} required maxlength="200" />
        <${Field} label="Role" name="role" options=${["lead", "administrator"].map((role) => [role, capital(role)])} />
        <${Submit}>Invite<//>
      </div>
    <//>
    ${Object.entries(links).map(([key, link]) => accounts.has(key) && html`<${ShownLink} key=${key} ...${link} />`)}
  <//>`;
}

function Servers({ servers, me }) {
  const settings = (values) => ({
    ...Object.fromEntries(values),
    username: orNull(values, "username"),
    unencrypted: values.has("unencrypted"),
  });
  const forget = async ({ id, name }) =>
    (await confirms("Remove the server", `Nucleate forgets ${name} and its key.`)) &&
    remove(`/v1/platforms/${id}`);
  function row(server) {
    const { id, name, kind, url, lab } = server;
    const change = (values) => put(`/v1/platforms/${id}`, { ...settings(values), kind });
    return html`<li key=${id}>
      <div><bdi>${name}</bdi><p class="soft said">${KINDS[kind]} at ${url}, for the lab ${lab}</p></div>
      <div class="choices">
        <${FormButton} kind="plain" label="Change" title=${name} verb="Save" action=${change}>
          <${ServerFields} ...${server} />
        <//>
        <${Button} kind="plain" action=${() => forget(server)}>Remove<//>
      </div>
    </li>`;
  }
  const about =
    "Texts leave Nucleate only for a server that is listed here: a language model with OpenAI's chat interface, or an annotation platform.";
  return html`<${Card} title="Servers" about=${about}>
    <ul class="list">${servers.map(row)}</ul>
    <${FormButton} label="Add a server" verb="Add" action=${(values) => post("/v1/platforms", settings(values))}>
      <div class="row">
        <${Field} label="Kind" name="kind" options=${Object.entries(KINDS)} />
        <${Field} label="For the lab" name="lab" initial=${me.lab} required />
      </div>
      <${ServerFields} />
    <//>
  <//>`;
}

const ServerFields = ({ name, url, username }) => html`
  <${Field} label="Name" name="name" initial=${name} required maxlength="200" grow />
  <${Field} label="Address" name="url" type="url" initial=${url} required grow
    hint="Like https://studio.example.org, or http://localhost:11434/v1 for Ollama." />
  <${Field} label="Key" name="key" type="password" autocomplete="new-password" grow
    hint="A token or password, which replaces the old one and is never shown again. A language model may need none." />
  <${Field} label="User name" name="username" initial=${username} autocomplete="off" hint="Only for doccano, with a password." />
  <${Tick} label="Allow http to another computer" name="unencrypted" />`;
