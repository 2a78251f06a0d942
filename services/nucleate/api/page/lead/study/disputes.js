// The adjudication queue, the decisions made, and what coders wrote.

import { get, post } from "../../service.js";
import { FormButton } from "../../ui/dialogs.js";
import { Button, Field } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { Load, Paged } from "../../ui/loading.js";
import { capital } from "../../ui/numbers.js";
import { html, useRef, useState } from "../../ui/preact.js";
import { TextItem } from "../../ui/text.js";
import { labelsInWords, onlyYes } from "./parts/answers.js";

const AT_ONCE = 20;

export function Disputes({ path, study, concepts }) {
  const reopen = (entries) => post(`${path}/withdrawals`, { entries });
  const decision = ({ text, answers, decided_by, entries }) => html`
    <${TextItem} key=${entries[0]} text=${text} said="${labelsInWords(answers, study)}, decided by ${decided_by}">
      <${Button} action=${() => reopen(entries)}>Reopen<//>
    <//>`;
  const comment = (one) =>
    html`<${TextItem} text=${one.text} said=${html`<strong>${one.coder}${one.skipped && " skipped it"}:</strong> <bdi>${one.comment}</bdi>`} />`;
  const listing = (title, route, item) => html`
    <${Paged} path="${path}/${route}" size=${10}>
      ${({ items }) => items.length > 0 && html`<${Card} title=${title}><ul class="list" aria-label=${title}>${items.map(item)}</ul><//>`}
    <//>`;
  return html`
    <${Queue} path=${path} exclusive=${study.exclusive} concepts=${concepts} />
    ${listing("Decided", "adjudications", decision)}
    ${listing("Comments and skipped texts", "comments", comment)}`;
}

function Queue({ path, exclusive, concepts }) {
  const [size, setSize] = useState(AT_ONCE);
  const box = useRef();
  const keyOf = (one) =>
    JSON.stringify([one.validation_id, one.document_id, exclusive || one.concept]);

  function question([key, disputes], k) {
    const [{ document_id, batch_id, text }] = disputes;
    async function decide(answers) {
      await post(`${path}/adjudications`, { batch_id, decisions: [{ document_id, answers }] });
      const rows = box.current?.querySelectorAll("li") ?? [];
      (rows[k + 1] ?? rows[k - 1] ?? box.current)?.focus({ preventScroll: true });
    }
    const { said, choices } = (exclusive ? oneChoice : yesOrNo)(disputes, decide, concepts);
    return html`<${TextItem} key=${key} text=${text} said=${said} tabindex="-1">${choices}<//>`;
  }

  function content({ items, next }) {
    if (!items.length)
      return html`<p>There are none. Texts appear here when coders differ, or one is unsure.</p>`;
    // The page's end may have cut the last text's concepts in two.
    const questions = [...Map.groupBy(items, keyOf)].slice(0, next ? -1 : undefined);
    return html`
      <p class="soft">Your decision becomes the label. The coders' own answers are kept for the agreement figures.</p>
      <ul class="list" aria-label="To decide">${questions.map(question)}</ul>
      ${next && html`<button type="button" onClick=${() => setSize(2 * size)}>Show more</button>`}`;
  }
  const limit = Math.min(10_000, size + concepts.length);
  return html`<${Card} title="To decide">
    <div ref=${box} tabindex="-1">
      <${Load} from=${() => get(`${path}/disputes?limit=${limit}`)} keys=${[limit]}>${content}<//>
    </div>
  <//>`;
}

const voiced = (coder, words, comment) => `${coder}: ${words}${comment ? ` (“${comment}”)` : ""}`;

function yesOrNo([{ concept, votes }], decide) {
  const all = votes.map(({ coder, answer, comment }) => voiced(coder, answer, comment));
  const button = (answer) =>
    html`<${Button} action=${() => decide({ [concept]: answer })}>${capital(answer)}<//>`;
  return {
    said: html`<strong><bdi>${concept}</bdi>?</strong> ${all.join(" · ")}`,
    choices: ["yes", "no"].map(button),
  };
}

function oneChoice(disputes, decide, concepts) {
  const votes = disputes.flatMap(({ concept, votes }) =>
    votes.map((vote) => ({ ...vote, concept })),
  );
  function choiceOf([coder, own]) {
    const saying = (wanted) =>
      own
        .filter(({ answer }) => answer === wanted)
        .map(({ concept }) => concept)
        .join(" or ");
    const doubt = saying("unsure") && `unsure about ${saying("unsure")}`;
    const words = saying("yes") || doubt || (saying("no") ? `not ${saying("no")}` : "skipped");
    return voiced(coder, words, own.find((vote) => vote.comment)?.comment);
  }
  const named = disputes.map(({ concept }) => concept);
  const others = concepts.filter((concept) => !named.includes(concept));
  const choose = (concept) => decide(onlyYes(concepts, concept));
  const button = (concept) =>
    html`<${Button} action=${() => choose(concept)}><bdi>${concept ?? "No concept"}</bdi><//>`;
  const another = html`
    <${FormButton} label="Another" title="Another concept" verb="Decide" action=${(values) => choose(values.get("concept"))}>
      <${Field} label="Concept" name="concept" options=${others} />
    <//>`;
  return {
    said: [...Map.groupBy(votes, (vote) => vote.coder)].map(choiceOf).join(" · "),
    choices: [...named, null].map(button).concat(others.length ? another : []),
  };
}
