// The adjudication queue, and what coders wrote.

import { alertBox, card, h, para, soft, text, yesOrNo } from "../dom.js";
import { get, post } from "../service.js";

export async function disputesStep({ path, changed, reload }) {
  const [queue, comments] = await Promise.all([get(`${path}/disputes?limit=50`), get(`${path}/comments?limit=200`)]);
  const problem = alertBox();

  function dispute({ document_id, batch_id, concept, votes, text: words }) {
    const decide = (answer) => post(`${path}/adjudications`, { batch_id, decisions: [{ document_id, answers: { [concept]: answer } }] }).then(changed);
    const said = votes.map((vote) => `${vote.coder}: ${vote.answer}${vote.comment ? ` (“${vote.comment}”)` : ""}`);
    const about = h("div", {}, text(words), soft(h("strong", {}, `${concept}? `), said.join(" · ")));
    return h("li", {}, about, h("div.choices", {}, yesOrNo(problem, decide)));
  }

  const comment = (one) => h("li", {}, h("div", {}, text(one.text), soft(h("strong", {}, `${one.coder}${one.skipped ? " skipped it" : ""}: `), one.comment)));
  const advice = queue.items.length
    ? "Your decision becomes the label. The coders' own answers are kept for the agreement figures."
    : "There are none. Texts appear here when coders differ, or one is unsure.";
  return [
    card("Disagreements", soft(advice), problem, h("ul.list", {}, queue.items.map(dispute)), queue.next && para(h("button", { onclick: reload }, "Show the next"))),
    comments.items.length > 0 && card("Comments and skipped texts", h("ul.list", {}, comments.items.map(comment))),
  ];
}
