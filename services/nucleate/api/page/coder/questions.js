// The codebook as questions, and the keys that answer them.

import { Dialog } from "../ui/dialogs.js";
import { Field, Form, Submit } from "../ui/forms.js";
import { capital } from "../ui/numbers.js";
import { html, useLayoutEffect, useRef, useState } from "../ui/preact.js";
import { Text } from "../ui/text.js";

const ANSWERS = { y: "yes", n: "no", u: "unsure" };

// `handle` says whether the key was its own.
export function useKeys(handle) {
  useLayoutEffect(() => {
    function onKey(event) {
      const isOthers = event.repeat || event.ctrlKey || event.metaKey || event.altKey;
      if (isOthers || document.querySelector("dialog[open]")) return;
      // On a Hebrew or Cyrillic keyboard, a key counts by its place.
      const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.replace(/^Key/, "");
      if (handle(key.toLowerCase())) event.preventDefault();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function Keyed({ shortcut, action, children, ...rest }) {
  // The second half of a double click would answer the next text unseen.
  const onClick = (event) => event.detail > 1 || action();
  return html`<button type="button" onClick=${onClick} aria-keyshortcuts=${shortcut} ...${rest}>
    ${children}${shortcut && html`<kbd aria-hidden="true">${shortcut}</kbd>`}
  </button>`;
}

export function Questions({ desk }) {
  const [asked, ask] = useState(null);
  const list = useRef();
  useKeys((key) => {
    if (!desk.queue.length) return false;
    if (Object.hasOwn(ANSWERS, key)) desk.answer(desk.position, ANSWERS[key]);
    else if (key === "0") desk.restAreNo();
    else if (/^[1-9]$/.test(key) && key <= desk.codebook.concepts.length)
      desk.answer(key - 1, "yes");
    else if (key === "s" || key === "c") ask(key);
    else return false;
    return true;
  });
  useLayoutEffect(() => {
    list.current.scrollTop = desk.position && list.current.children[desk.position].offsetTop;
  }, [desk.position, desk.queue[0].key]);
  const { concepts } = desk.codebook;
  return html`<section class="card questions" aria-label="Codebook">
    <div ref=${list} class="asked">
      ${concepts.map((concept, k) => html`<${Question} desk=${desk} k=${k} ...${concept} />`)}
    </div>
    <div class="row">
      ${concepts.length > 1 && html`<${Keyed} shortcut="0" action=${() => desk.restAreNo()}>No for the rest<//>`}
      <${Keyed} shortcut="S" action=${() => ask("s")}>Skip<//>
      <${Keyed} shortcut="C" action=${() => ask("c")}>Comment<//>
      <${Keyed} shortcut="Z" action=${() => desk.undo()}>Undo<//>
    </div>
    ${desk.comment && html`<p class="soft">Your comment: <bdi>${desk.comment}</bdi></p>`}
    ${asked && html`<${Writing} desk=${desk} skips=${asked === "s"} onClose=${() => ask(null)} />`}
  </section>`;
}

function Question({ desk, k, name, definition }) {
  const isCurrent = k === desk.position;
  function button([key, answer]) {
    const shortcut = isCurrent ? key.toUpperCase() : answer === "yes" && k < 9 ? `${k + 1}` : null;
    return html`
      <${Keyed} shortcut=${shortcut} action=${() => desk.answer(k, answer)} aria-pressed=${desk.answers[k] === answer}>
        ${capital(answer)}
      <//>`;
  }
  return html`
    <div class="question" role="group" aria-label=${name} aria-current=${isCurrent ? "step" : null}>
      <strong dir="auto">${name}</strong>
      <div class="choices">${Object.entries(ANSWERS).map(button)}</div>
      <${Text} parts=${[{ words: definition }]} />
    </div>`;
}

function Writing({ desk, skips, onClose }) {
  const title = skips ? "Skip" : "Comment";
  const label = skips ? "Why can this text not be coded?" : "For the study's lead";
  const content = (close) => {
    function enter(values) {
      const words = values.get("words").trim();
      if (skips) desk.hand({ skip: words || "No reason given" });
      else desk.comment = words;
      close();
    }
    return html`<${Form} action=${enter}>
      <div class="row">
        <${Field} label=${label} name="words" maxlength="2000" initial=${skips ? "" : desk.comment} grow />
        <${Submit}>${title}<//>
      </div>
    <//>`;
  };
  return html`<${Dialog} title=${title} onClose=${onClose}>${content}<//>`;
}
