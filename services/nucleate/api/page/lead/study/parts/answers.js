export const onlyYes = (concepts, chosen) =>
  Object.fromEntries(concepts.map((name) => [name, name === chosen ? "yes" : "no"]));

// Like "Yes: Energy · No: Health, Housing". A yes in an exclusive study says it all.
export function labelsInWords(labels, study) {
  const byAnswer = Map.groupBy(Object.keys(labels), (concept) => labels[concept]);
  const answers =
    study.exclusive && byAnswer.has("yes") ? ["Yes"] : ["Yes", "Unsure", "Skipped", "No"];
  return answers
    .filter((answer) => byAnswer.has(answer.toLowerCase()))
    .map((answer) => `${answer}: ${byAnswer.get(answer.toLowerCase()).join(", ")}`)
    .join(" · ");
}
