// Whether to go on, with the charts behind that advice.

import { lineChart, sharesChart } from "../charts.js";
import { alertBox, attempt, button, card, dialog, h, interval, para, percent, soft, table, text } from "../dom.js";
import { get, post } from "../service.js";

const VERDICTS = {
  continue: ["Code another batch.", "coding"],
  validate: ["Training is done: validate.", "validate"],
  rethink: ["Rethink this concept.", "examples"],
};

export async function progressStep(context) {
  if (!context.progress.concepts.some((concept) => concept.yes)) return card("Progress", soft("It appears once a concept has an example."));
  const { items } = await get(`${context.path}/diagnostics`);
  return items.map(({ concept, advice, rounds, bands, reading, check }) => {
    const [verdict, step] = VERDICTS[advice.verdict];
    const series = (key) => rounds.filter((round) => round[key] !== null).map((round) => ({ x: round.labels, y: round[key] }));
    const charts = [lineChart("Examples found", series("positives"), context.signal), lineChart("Movement of the centroid", series("movement"), context.signal)];
    return card(
      concept,
      para(h("a", { href: `#/study/${context.study.id}/${step}` }, h("strong", {}, verdict)), " ", advice.reasons.join(" ")),
      rounds.length > 1 && [h("div.halves", {}, charts), soft("The centroid is the average of your examples. It moves when new ones differ from the old.")],
      h("h3", {}, "Share coded yes, by similarity to your examples"),
      bands.length > 0 && bandChart(context, bands, reading),
      check && offer(context, check),
    );
  });
}

function offer({ path, study }, check) {
  const problem = alertBox();
  async function draw() {
    await post(`${path}/batches`, check);
    location.hash = `#/study/${study.id}/coding`;
  }
  return [soft("A sample of near and far texts shows whether your examples miss a side of the concept."), button(`Draw ${check.size} texts as a check`, problem, draw), problem];
}

function bandChart({ path, signal }, all, reading) {
  const bands = all.filter((band) => band.batch === all.at(-1).batch);
  const labels = bands.map((band) => `${band.lower.toFixed(2)} to ${band.upper.toFixed(2)}`);
  const problem = alertBox();
  async function open(k) {
    const { items } = await get(`${path}/batches/${bands[k].batch_id}`);
    const texts = new Map(items.map((item) => [item.document_id, item.text]));
    const rows = ["yes", "no"].flatMap((answer) => bands[k][answer].map((id) => h("li", {}, text(texts.get(id)), h("strong", {}, answer))));
    dialog(`Similarity ${labels[k]}`, h("ul.list", {}, rows));
  }
  const shares = bands.map((band) => band.share);
  const chart = sharesChart({ title: "Coded yes", along: "Similarity, from most to least", labels, shares, onOpen: (k) => attempt(chart, problem, () => open(k)) }, signal);
  const rows = bands.map((band, k) => [button(labels[k], problem, () => open(k), { class: "plain" }), `${band.relevant} of ${band.coded}`, interval(band.share, (share) => percent(share, 0))]);
  return [para(reading.words), h("div.halves", {}, chart, table("Bands", ["Similarity", "Coded yes", "Share"], rows)), soft("Click a bar to read its texts."), problem];
}
