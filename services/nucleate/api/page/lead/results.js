// Estimates with their intervals, and the files to take away.

import { sharesChart } from "../charts.js";
import { alertBox, button, card, h, interval, number, percent, soft, table } from "../dom.js";
import { download, get, list } from "../service.js";

export async function resultsStep(context) {
  const latest = (await list(`${context.path}/validations`)).at(-1);
  const estimates = latest ? await estimateCards(context, latest) : card("Estimates", soft("How common each concept is, and how accurate the model, is known only after a validation."));
  return [estimates, downloads(context)];
}

async function estimateCards({ path, signal }, validation) {
  const own = `${path}/validations/${validation.id}`;
  const [{ items, notes }, groups] = await Promise.all([get(`${own}/estimates`), validation.request.by && get(`${own}/groups`)]);
  const rows = items.map((item) => [item.concept, interval(item.prevalence, percent), interval(item.precision), interval(item.recall), interval(item.f1)]);
  const bases = new Set(items.map((item) => item.judgement));
  return [
    card(
      "Estimates",
      table("Estimates", ["Concept", "Share of texts", "Precision", "Recall", "F1"], rows),
      soft(`From a sample of ${number(validation.size)}, with 95% intervals. Shares are of ${items[0]?.prevalence.denominator}; accuracy is of those that were not coded in training. `, [...bases].join(" ")),
      notes.map((note) => h("p.note", {}, note)),
    ),
    groups && items.map(({ concept }) => groupCard(concept, groups, signal)),
  ];
}

function groupCard(concept, { by, reference, items }, signal) {
  const own = items.filter((item) => item.concept === concept);
  const chart = sharesChart({ title: "Share of texts", along: by, labels: own.map((one) => one.group), shares: own.map((one) => one.prevalence) }, signal);
  const points = (share) => (100 * share).toFixed(1);
  const rows = own.map((one) => [one.group, number(one.documents), interval(one.prevalence, percent), interval(one.difference, points)]);
  return card(`${concept} by ${by}`, chart, h("details", {}, h("summary", {}, "The numbers"), table(`${concept} by ${by}`, ["Group", "Texts", "Share", `Points above ${reference}`], rows)));
}

function downloads({ path }) {
  const problem = alertBox();
  const files = [
    ["Report", "A methods paragraph, the estimates and charts, for a paper's appendix.", `${path}/report.html`, "report.html"],
    ["Classified texts", "Your table with each concept's label: a coder's where there is one, else the model's.", `${path}/classified?format=csv`, "classified.csv"],
    ["Replication archive", "Labels, weights and a script that recomputes the estimates. It holds no text.", `${path}/archive.zip`, "archive.zip"],
  ];
  const rows = files.map(([name, about, url, filename]) =>
    h("li", {}, h("div", {}, h("strong", {}, name), h("div.soft", {}, about)), button("Download", problem, () => download(url, filename), { "aria-label": `Download: ${name}` })),
  );
  return card("Downloads", problem, h("ul.list", {}, rows));
}
