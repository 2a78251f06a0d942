import { count } from "../../ui/numbers.js";

export const ENOUGH = 10; // examples of a concept, before a first batch

// The view to go to, and what to do there.
export function nextStep({ concepts, batches, waiting, yours, disputes, validations }) {
  const lacking = concepts.find((concept) => concept.yes < (batches ? 1 : ENOUGH));
  const texts = count(waiting, "text");
  if (yours)
    return ["coding", `${texts} to code. Code them yourself, or leave them to your coders.`];
  if (disputes) return ["disputes", `Resolve ${count(disputes, "disagreement")}.`];
  if (waiting) {
    return [
      "coding",
      `${texts} still to be coded by somebody else. Wait for your coders, invite one, or give up the rest.`,
    ];
  }
  if (validations)
    return ["results", "Read your results. Then make your figures, and download the report."];
  if (lacking) {
    return [
      "examples",
      `Find about ten varied examples of ${lacking.concept}. You have ${lacking.yes}.`,
    ];
  }
  if (!batches)
    return ["coding", "Draw a first batch. If you have coders, invite them under Team."];
  return ["progress", "See whether to code another batch or to validate."];
}
