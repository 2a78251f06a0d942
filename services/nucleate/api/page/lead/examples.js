// The nucleus: search, read, and say which hits are examples.

import { alertBox, button, card, choice, count, field, fill, form, h, para, soft, submit, text, yesOrNo } from "../dom.js";
import { post } from "../service.js";

export const ENOUGH = 10;

export function examplesStep({ path, progress, changed }) {
  const names = progress.concepts.map((one) => one.concept);
  const concept = choice("concept", names, progress.concepts.find((one) => one.yes < ENOUGH)?.concept);
  const [tally, hits, problem] = [h("p.soft", { role: "status" }), h("div"), alertBox()];
  const showTally = (now) => fill(tally, now.concepts.map((one) => `${one.concept}: ${count(one.yes, "example")}`).join(" · "));
  showTally(progress);
  concept.addEventListener("change", () => fill(hits));

  async function search(request) {
    const name = concept.value;
    const found = await post(`${path}/searches`, { ...request, concept: name });
    const matches = found.matches === null ? "The most similar texts come first." : `${count(found.matches, "text")} with these words.`;
    const words = found.items.length ? `${matches} Answer for each that you read.` : "Nothing was found that you have not read. Try other words, or search by meaning.";
    fill(hits, card(`Is this an example of ${name}?`, soft(words), problem, h("ul.list", {}, found.items.map((item) => hit(item, name, found.id)))));
  }

  function hit({ document_id, text: words }, name, search_id) {
    const choices = yesOrNo(problem, async (answer) => {
      await post(`${path}/labels`, { search_id, labels: [{ document_id, answers: { [name]: answer } }] });
      showTally(await changed());
    });
    const more = button("More like this", problem, () => search({ like: [document_id] }));
    return h("li", {}, text(words), h("div.choices", {}, choices, more));
  }

  async function paste(values) {
    await post(`${path}/examples`, { examples: [{ text: values.get("text"), answers: { [concept.value]: "yes" } }] });
    pasting.reset();
    showTally(await changed());
  }

  const pasting = form(paste, field("A text from elsewhere", h("textarea", { name: "text", rows: 3, required: true, dir: "auto" })), para(h("button", {}, "Add as an example")));
  const way = choice("way", [["keywords", "by keywords"], ["meaning", "by meaning"]]);
  const query = h("input", { name: "query", type: "search", dir: "auto" });
  const onSearch = (values) => search(values.get("query").trim() ? { [values.get("way")]: values.get("query") } : {});
  return [
    card(
      "Find examples",
      tally,
      form(onSearch, h("div.row", {}, field("Concept", concept), field("Look for", query, ".grow"), field("How", way), submit("Search"))),
      soft('Keywords may be like: rent*, "house prices", eviction. Leave the box empty to get suggestions from the definition and the examples so far.'),
      h("details", {}, h("summary", {}, "Paste an example from outside your texts"), pasting),
    ),
    hits,
  ];
}
