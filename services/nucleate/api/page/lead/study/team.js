// The coders, their links, and how they work.

import { get, list, post, put } from "../../service.js";
import { confirms, FormButton } from "../../ui/dialogs.js";
import { Button, Field, Form, orNull, Submit, Tick, Ticks } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, day, number } from "../../ui/numbers.js";
import { html, useState } from "../../ui/preact.js";
import { newLink, revokeAll, ShownLink, validTokens } from "../links.js";

export function Team({ path, study, corpus, me }) {
  const from = () => Promise.all([list(`${path}/coders`), validTokens()]);
  const content = ([coders, tokens]) => html`
    <${Coders} ...${{ path, study, me, coders }} tokens=${tokens.filter((one) => one.lab === study.lab)} />`;
  return html`
    <${Card} title="Coders" about="Coders see the texts and the codebook, and nothing of the model or of each other's answers.">
      <${Load} from=${from}>${content}<//>
    <//>
    <${Rules} path=${path} team=${study.team} corpus=${corpus} />`;
}

async function changeTeam(path, change) {
  const { team } = await get(path);
  await put(`${path}/team`, { ...team, ...change(team) });
}

function Coders({ path, study, me, coders, tokens }) {
  const [links, setLinks] = useState([]);
  const named = (isWanted) => [...new Set(tokens.filter(isWanted).map((one) => one.name))];
  const [linked, leads] = [
    named((one) => one.role === "coder"),
    named((one) => one.role !== "coder"),
  ];
  const members = study.team.coders ?? linked;
  const seat = (name, isIn) =>
    changeTeam(path, (team) => {
      const others = (team.coders ?? linked).filter((one) => one !== name);
      return isIn && !team.coders ? {} : { coders: isIn ? [...others, name] : others };
    });

  async function issue(name) {
    const lapses = `Your lab's coder ${name} has a link already. It stops working, in every study, and a new one takes its place. For another person, use another name.`;
    if (linked.includes(name) && !(await confirms("Renew the link", lapses))) return null;
    const link = await newLink({ name, role: "coder", lab: study.lab }, study.id);
    setLinks((shown) => [...shown.filter((one) => one.name !== link.name), link]);
    return link;
  }
  async function invite(values, _, form) {
    const link = await issue(values.get("name").trim());
    if (link) await seat(link.name, true);
    form.reset();
  }

  const takers = [...new Set([...members, me.name])].filter(
    (name) => !coders.some((one) => one.name === name && one.excluded),
  );
  const row = (coder) => html`
    <${Coder} key=${coder.name} ...${{ path, coder, takers, issue, seat, lab: study.lab }}
      isLead=${leads.includes(coder.name)} isIn=${members.includes(coder.name)} hasLink=${linked.includes(coder.name)} />`;
  const others = linked.filter((name) => !members.includes(name));
  return html`
    <ul class="list" aria-label="Coders">${coders.map(row)}</ul>
    <${Form} action=${invite}>
      <div class="row">
        <${Field} label="A new coder's name" name="name" required maxlength="200" autocomplete="off" />
        <${Submit}>Invite<//>
      </div>
    <//>
    ${
      others.length > 0 &&
      html`<${Form} action=${(values) => seat(values.get("name"), true)}>
      <div class="row">
        <${Field} label="Or one who has a link to your lab" name="name" options=${others} />
        <${Submit} kind="">Add to the team<//>
      </div>
    <//>`
    }
    ${links.map((link) => linked.includes(link.name) && html`<${ShownLink} key=${link.name} ...${link} />`)}`;
}

function Coder({ path, lab, coder, takers, issue, seat, isLead, isIn, hasLink }) {
  const { name, answered, waiting, excluded, excluded_since } = coder;
  const asking = (verb, consequence, action) => html`
    <${Button} key=${verb} kind="plain" action=${async () => (await confirms(verb, consequence)) && action()}>${verb}<//>`;
  const pass = (values) => post(`${path}/reassignments`, { coder: name, to: orNull(values, "to") });
  const exclude = (values) =>
    post(`${path}/exclusions`, {
      coder: name,
      since: orNull(values, "since"),
      reason: orNull(values, "reason"),
    });
  const said = [
    `${number(answered)} answered`,
    waiting > 0 && `${count(waiting, "text")} with them`,
    isLead ? "a lead" : !isIn ? "not on the team" : !hasLink && "has no link",
    excluded && `answers excluded${excluded_since ? ` since ${day(excluded_since)}` : ""}`,
  ];
  const passing = html`
    <${FormButton} kind="plain" label="Pass on their texts" verb="Pass on" action=${pass}>
      <${Field} label="To" name="to" options=${[["", "Whoever asks next"], ...takers.filter((one) => one !== name)]} />
    <//>`;
  const excluding = html`
    <${FormButton} kind="plain" label="Exclude their answers" verb="Exclude" action=${exclude}>
      <p>Their answers stop counting, and those texts are coded again. You can reverse this.</p>
      <${Field} label="Only since" name="since" type="date" />
      <${Field} label="Why" name="reason" grow />
    <//>`;
  const including = html`
    <${Button} kind="plain" action=${() => post(`${path}/exclusions`, { coder: name, excluded: false })}>Count their answers again<//>`;
  return html`<li>
    <div><strong><bdi>${name}</bdi></strong><p class="soft said">${said.filter(Boolean).join(" · ")}</p></div>
    <div class="choices">
      ${isIn && html`<${Button} kind="plain" action=${() => issue(name)}>${hasLink ? "Renew the link" : "Make a link"}<//>`}
      ${hasLink && asking("Revoke the link", `${name} is signed out of every study of your lab. Their answers stay.`, () => revokeAll({ name, lab }))}
      ${waiting > 0 && passing}
      ${isIn && asking("Take off the team", `${name} gets no more texts of this study, and those with them go to others. Their answers still count.`, () => seat(name, false))}
      ${excluded ? including : answered > 0 && excluding}
    </div>
  </li>`;
}

function Rules({ path, team, corpus }) {
  async function save(values) {
    await changeTeam(path, () => ({
      overlap: values.get("overlap") / 100,
      reservation_minutes: Number(values.get("reservation_minutes")),
      shown: values.getAll("shown"),
      context: values.has("context"),
    }));
    return "Saved.";
  }
  return html`<${Card} title="How they work">
    <${Form} action=${save}>
      <${Field} label="Percent of a batch coded by two" name="overlap" type="number" min="0" max="100" step="any" required
        initial=${Math.round(1000 * team.overlap) / 10} hint="Agreement is measured on these. A batch can have its own share." />
      <${Field} label="Minutes that a text stays with a coder" name="reservation_minutes" type="number" min="0" max="86400" step="any" required
        initial=${team.reservation_minutes} hint="If they do not answer, it then goes to the next who asks." />
      ${corpus.columns.length > 0 && html`<${Ticks} label="Columns that coders see" name="shown" options=${corpus.columns} initial=${team.shown} hint="Knowing the source can sway them." />`}
      ${corpus.parent_id && html`<${Tick} label="Show each ${corpus.unit} within its whole text" name="context" initial=${team.context} />`}
      <p><${Submit}>Save<//></p>
    <//>
  <//>`;
}
