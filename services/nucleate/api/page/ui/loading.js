// Reading from the service, and keeping what is shown up to date.

import { get, withQuery } from "../service.js";
import { Problem } from "./layout.js";
import {
  createContext,
  html,
  useContext,
  useLayoutEffect,
  useReducer,
  useRef,
  useState,
} from "./preact.js";

const LOOK_MS = 2500;
export const Changes = createContext({ revision: 0, refresh() {} });

// Other `keys` start afresh. Another `revision` keeps the old data in view until the new has come.
export function useLoad(load, keys = [], revision = 0) {
  const key = JSON.stringify(keys);
  const [state, setState] = useState({});
  const [attempt, retry] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => {
    let isWanted = true;
    const show = (news) =>
      isWanted &&
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...news }));
    function report(job) {
      if (!isWanted) throw new Error("Nobody waits for this any more.");
      show({ job });
    }
    load(report).then(
      (data) => show({ data }),
      (error) => show({ error }),
    );
    return () => {
      isWanted = false;
    };
  }, [key, revision, attempt]);
  return { ...(state.key === key && state), retry };
}

export function Waiting({ job }) {
  if (!job) return html`<p class="soft waiting" aria-busy="true">Loading…</p>`;
  const turn = job.waits_for
    ? "This waits until the texts are prepared, or other work has ended."
    : "Waiting for its turn…";
  const words = job.state === "queued" ? turn : (job.words ?? "Working…");
  const done = job.progress > 0 && job.progress < 1 ? { value: job.progress } : {};
  return html`<div class="working" aria-busy="true">
    <progress key=${"value" in done} aria-label="Work done" ...${done}></progress>
    <p class="soft" role="status">${words}</p>
  </div>`;
}

// Gives the data to the function within. It reads again after each change, unless that is `costly`.
export function Load({ from, keys, costly, children }) {
  const { revision } = useContext(Changes);
  const { data, error, job, retry } = useLoad(from, keys, costly ? 0 : revision);
  return html`
    <${Problem} error=${error} retry=${retry} />
    ${data === undefined ? !error && html`<${Waiting} job=${job} />` : children(data)}`;
}

// Reads again every few seconds and after each action, and tells all within it of changes.
export function Watch({ from, children }) {
  const [{ data, error, revision }, setState] = useState({ revision: 0 });
  const looks = useRef({ begun: 0, ended: 0 }).current;
  async function look(isChanged) {
    const turn = ++looks.begun;
    const news = await from().then(
      (data) => ({ data, error: null }),
      (error) => ({ error }),
    );
    const isLatest = turn > looks.ended;
    looks.ended = Math.max(turn, looks.ended);
    setState((old) => {
      const differs = isLatest && JSON.stringify(news.data) !== JSON.stringify(old.data);
      if (!(differs || isChanged || old.error || news.error)) return old;
      return { ...old, ...(isLatest && news), revision: old.revision + !news.error };
    });
  }
  useLayoutEffect(() => {
    look();
    const timer = setInterval(
      () => document.hidden || looks.begun > looks.ended || look(),
      LOOK_MS,
    );
    return () => clearInterval(timer);
  }, []);
  return html`
    ${error && data === undefined && html`<h1>This did not work</h1>`}
    <${Problem} error=${error} />
    <${Changes.Provider} value=${{ revision, refresh: () => look(true) }}>
      ${data === undefined ? !error && html`<${Waiting} />` : children(data)}
    <//>`;
}

// A list of the service's, a page at a time.
export const Paged = (props) => html`<${Pages} key=${props.path} ...${props} />`;

function Pages({ path, size = 20, children }) {
  const [cursors, setCursors] = useState([]);
  const top = useRef();
  function turn(next) {
    setCursors(next);
    top.current.focus({ preventScroll: true });
    top.current.scrollIntoView();
  }
  const url = withQuery(path, { limit: size, cursor: cursors.at(-1) });
  const turner = (label, isOpen, next) =>
    html`<button type="button" disabled=${!isOpen} onClick=${() => turn(next)}>${label}</button>`;
  const pager = ({ next }) => html`<div class="row pager">
    ${turner("Previous", cursors.length, cursors.slice(0, -1))}
    <span class="soft">Page ${cursors.length + 1}</span>
    ${turner("Next", next, [...cursors, next])}
  </div>`;
  return html`<div ref=${top} tabindex="-1">
    <${Load} from=${() => get(url)} keys=${[url]}>
      ${(page) => html`${children(page)}${(page.next || cursors.length > 0) && pager(page)}`}
    <//>
  </div>`;
}
