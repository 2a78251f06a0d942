// One text at a time, with the codebook beside it.

import { list } from "../service.js";
import { Card, Heading, Problem } from "../ui/layout.js";
import { useLoad, Waiting } from "../ui/loading.js";
import { count } from "../ui/numbers.js";
import { html, useLayoutEffect, useMemo, useReducer, useRef } from "../ui/preact.js";
import { Text } from "../ui/text.js";
import { Desk } from "./desk.js";
import { Keyed, Questions, useKeys } from "./questions.js";
import { Refused } from "./refused.js";

const RETRY_MS = 2000;

function useDesk(id, me) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  const desk = useMemo(() => new Desk(`/v1/studies/${id}`, me, redraw), []);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    const on = (name, handle) => addEventListener(name, handle, { signal: leaving.signal });
    const timer = setInterval(() => desk.tick(), RETRY_MS);
    on("storage", (event) => desk.onStorage(event));
    on("beforeunload", (event) => desk.outbox.waiting.length && event.preventDefault());
    on("pagehide", () => desk.release());
    desk.tick();
    return () => {
      clearInterval(timer);
      leaving.abort();
      desk.leave();
    };
  }, []);
  return desk;
}

export function CoderView({ id, me }) {
  const desk = useDesk(id, me);
  const { data: studies } = useLoad(() => list("/v1/me/studies"));
  const [item] = desk.queue;
  useKeys((key) => key === "z" && desk.codebook && desk.undo());
  const idle = desk.left
    ? ["Waiting for the next text", "It appears when the connection is back."]
    : ["Done", "There is nothing more to code for now. New texts appear here by themselves."];
  const content = item
    ? html`<div class="coding"><${Article} key=${item.key} item=${item} /><${Questions} desk=${desk} /></div>`
    : html`<${Card} title=${idle[0]}>
        <p>${idle[1]}</p>
        <${Keyed} shortcut="Z" action=${() => desk.undo()}>Undo my last answer<//>
      <//>`;
  return html`
    <div class="title">
      <${Heading}>${studies?.find((one) => one.study_id === id)?.name ?? "Your answers"}<//>
      ${me.role !== "coder" && html`<a href="#/study/${id}/coding">Back to the study</a>`}
    </div>
    <${Status} desk=${desk} />
    <${Problem} error=${desk.problem} follows />
    <${Refused} outbox=${desk.outbox} />
    ${desk.codebook ? desk.problem?.status !== 404 && content : !desk.problem && !desk.unreachable && html`<${Waiting} />`}`;
}

function saving({ outbox: { waiting, refused, obstacle }, unreachable }) {
  const unsent = count(waiting.length, "answer");
  if (obstacle?.status) {
    return ["offline", `${obstacle.reason} Kept on this device meanwhile: ${unsent}.`];
  }
  if (obstacle || unreachable) {
    const kept = `Kept on this device until it is back: ${unsent}.`;
    return ["offline", `No connection. ${waiting.length ? kept : "Your answers are saved."}`];
  }
  if (waiting.length) return ["soft", "Saving…"];
  if (refused.length) return ["offline", "Some answers are not saved."];
  return ["saved", "All answers are saved."];
}

function Status({ desk }) {
  const [kind, words] = saving(desk);
  const left = desk.codebook && `${count(desk.left + desk.queue.length, "text")} left.`;
  return html`<p role="status"><span class=${kind}>${words}</span> <span class="soft">${left}</span></p>`;
}

function Article({ item }) {
  const article = useRef();
  useLayoutEffect(() => {
    scrollTo(0, 0);
    article.current.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, []);
  const { before, text, after, metadata, isUndone } = item;
  const words = useMemo(() => {
    const parts = [
      { words: before ?? "" },
      { words: text, isMarked: before !== null },
      { words: after ?? "" },
    ];
    return html`<${Text} parts=${parts} />`;
  }, []);
  const about = Object.entries(metadata).map(([name, value]) => `${name}: ${value ?? "–"}`);
  return html`<article ref=${article} class="card">
    ${isUndone && html`<p class="note">Your answer on this text is withdrawn. Please answer again.</p>`}
    ${words}
    ${about.length > 0 && html`<p class="soft">${about.join(" · ")}</p>`}
  </article>`;
}
