// Batches, the coders, and how well they agree.

import { alertBox, button, card, choice, dialog, field, fill, form, h, interval, percent, soft, submit, table } from "../dom.js";
import { download, get, list, post, send } from "../service.js";

const STRATEGIES = { auto: "Most useful to the model", strata: "By similarity, as a check", review: "Likely mistakes", random: "At random", margin: "Closest calls", diverse: "Varied close calls", find: "Likeliest examples", clusters: "A varied start" };
const ENCODINGS = [["utf-8", "UTF-8"], ["cp1252", "Windows (cp1252)"]];
const OVERLAPS = [["0", "None"], ["0.2", "A fifth"], ["0.5", "Half"], ["1", "All"]];

export async function codingStep(context) {
  const { path } = context;
  const [batches, coders, agreement] = await Promise.all([list(`${path}/batches`), list(`${path}/coders`), get(`${path}/agreement`)]);
  const overlap = h("span");
  const offerOverlap = (team) => fill(overlap, team.filter((coder) => !coder.excluded).length > 1 && field("Coded by two", choice("overlap", OVERLAPS, "0.2")));
  offerOverlap(coders);
  return [batchesCard(context, batches, overlap), codersCard(context, coders, offerOverlap), sheetsCard(context), agreementCard(agreement)];
}

function batchesCard({ path, study, progress, reload }, batches, overlap) {
  const problem = alertBox();
  async function draw(values) {
    await post(`${path}/batches`, { size: +values.get("size"), strategy: values.get("strategy"), overlap: +values.get("overlap") });
    await reload();
  }
  function change(batch, label, route, question) {
    const act = async () => (!question || confirm(question)) && post(`${path}/batches/${batch.id}/${route}`).then(reload);
    return button(label, problem, act, { class: "plain" });
  }
  function state(batch) {
    if (batch.released_at) return ["Given up ", change(batch, "Reopen", "reopen")];
    return batch.waiting ? [`${batch.waiting} to go `, change(batch, "Give up the rest", "release", "Coders will lose the texts that they have open. Give up the rest?")] : "Done";
  }
  const rows = batches.toReversed().map((batch) => [
    batch.number,
    STRATEGIES[batch.strategy] ?? (batch.validation_id ? "Validation" : "To recode"),
    `${batch.answered} of ${batch.size}`,
    state(batch),
  ]);
  return card(
    "Batches",
    form(
      draw,
      h(
        "div.row",
        {},
        field("Texts", h("input", { name: "size", type: "number", value: 40, min: 1, max: 5000, required: true })),
        field("Which", choice("strategy", Object.entries(STRATEGIES))),
        overlap,
        submit("Draw a batch"),
        progress.yours > 0 && h("a.button", { href: `#/code/${study.id}` }, "Code them myself"),
      ),
    ),
    rows.length ? table("Batches", ["Batch", "Drawn as", "Texts coded", "Answers"], rows) : soft("Small batches, coded in turn, teach the model most."),
    problem,
  );
}

function codersCard({ path, study, reload }, coders, onTeam) {
  const [invitation, problem] = [h("div"), alertBox()];
  async function invite(values) {
    const isKnown = (await list("/v1/tokens")).some((one) => one.lab === study.lab && one.name === values.get("name").trim());
    if (isKnown && !confirm("Your lab has a coder of this name. Is this the same person?")) return;
    const { name, token } = await post("/v1/tokens", { name: values.get("name"), role: "coder", lab: study.lab });
    const { team } = await get(path);
    if (team.coders && !team.coders.includes(name)) await send("PUT", `${path}/team`, { ...team, coders: [...team.coders, name] });
    const link = h("input", { readonly: true, value: `${location.origin}/#token=${token}&study=${study.id}` });
    const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
    invitation.append(
      h("div.row", {}, field(`Link for ${name}`, link, ".grow"), button("Copy", problem, () => navigator.clipboard.writeText(link.value))),
      soft("Send it to them alone: it signs them in, and is not shown again. ", isLocal && "It works only on this computer, unless Nucleate runs on a server."),
    );
    link.select();
    const all = await list(`${path}/coders`);
    fill(listing, coderTable(all));
    onTeam(all);
  }
  function actions({ name, waiting, excluded }) {
    const act = (label, route, body) => button(label, problem, () => post(`${path}/${route}`, { coder: name, ...body }).then(reload), { class: "plain" });
    const free = waiting > 0 && [act("Give their texts to others", "reassignments"), " · "];
    return [free, act(excluded ? "Count their answers again" : "Exclude their answers", "exclusions", { excluded: !excluded })];
  }
  const coderTable = (all) => all.length > 0 && table("Coders", ["Coder", "Answered", "With them", "Change"], all.map((one) => [one.name, one.answered, one.waiting, actions(one)]));
  const listing = h("div", {}, coderTable(coders));
  const name = h("input", { name: "name", required: true, maxlength: 200 });
  return card("Coders", listing, form(invite, h("div.row", {}, field("A coder's name", name), h("button", {}, "Invite"))), invitation, problem);
}

function sheetsCard({ path, reload }) {
  const problem = alertBox();
  async function takeBack(values) {
    const { coders, answered, changed, notes, new: added } = await post(`${path}/returns`, values);
    await reload();
    dialog("The workbook", soft(answered ? `${coders.join(", ")}: ${answered} texts answered, ${added} of them new and ${changed} changed. ` : "The file has no answers. ", notes.join(" ")));
  }
  return card(
    "Coding in Excel",
    soft("The waiting texts are shared among your coders, in one workbook each. They stay theirs until the workbook comes back."),
    button("Download the workbooks", problem, () => download(`${path}/sheets`, "workbooks.zip", {})),
    form(takeBack, h("div.row", {}, field("A returned workbook", h("input", { name: "file", type: "file", required: true })), field("If CSV, saved as", choice("encoding", ENCODINGS)), h("button", {}, "Take its answers"))),
    problem,
  );
}

function agreementCard({ sample, items }) {
  const measured = items.filter((item) => item.documents);
  if (!measured.length) return card("Agreement", soft("It appears once two coders have coded the same texts."));
  const rate = (coder) => (coder.positive_rate === null ? "–" : percent(coder.positive_rate, 0));
  const rows = measured.flatMap((item) => [
    [h("strong", {}, item.concept), item.documents, interval(item.alpha), interval(item.on_positives), ""],
    ...item.coders.filter((coder) => coder.shared).map((coder) => [coder.coder, coder.shared, interval(coder.alpha), interval(coder.on_positives), rate(coder)]),
  ]);
  return card("Agreement", table("Agreement", ["Concept and coder", "Shared texts", "Krippendorff's alpha", "Agreement on yes", "Says yes"], rows), soft(sample, " In brackets: 95% intervals."));
}
