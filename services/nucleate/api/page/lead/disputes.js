// The adjudication queue.

import { alertBox, button, card, h, soft, text } from "../dom.js";
import { get, post } from "../service.js";

export async function disputesStep({ path, changed, reload }) {
  const { items } = await get(`${path}/disputes?limit=50`);
  if (!items.length) return card("Disagreements", soft("There are none. Texts appear here when coders differ, or one is unsure."));
  const problem = alertBox();
  const queue = h("ul.list", {}, items.map(dispute));

  function dispute({ document_id, batch_id, concept, votes, text: words }) {
    const decide = (answer) => async () => {
      await post(`${path}/adjudications`, { batch_id, decisions: [{ document_id, answers: { [concept]: answer } }] });
      row.nextElementSibling?.querySelector(".text").focus();
      row.remove();
      await (queue.children.length ? changed() : reload());
    };
    const said = votes.map((vote) => `${vote.coder}: ${vote.answer}${vote.comment ? ` (“${vote.comment}”)` : ""}`);
    const about = h("div", {}, text(words), soft(h("strong", {}, `${concept}? `), said.join(" · ")));
    const row = h("li", {}, about, h("div.choices", {}, button("Yes", problem, decide("yes")), button("No", problem, decide("no"))));
    return row;
  }

  return card("Disagreements", soft("Your decision becomes the label. The coders' own answers are kept for the agreement figures."), problem, queue);
}
