// Controls, and the actions that they start. An action's error shows where it began.

import { Problem } from "./layout.js";
import { Changes, Waiting } from "./loading.js";
import {
  createContext,
  html,
  useContext,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "./preact.js";
import { withLabels } from "./wording.js";

const Busy = createContext(false);

// Runs one action at a time. It gets a function to report its job to, and may return what to show.
function useAction() {
  const [state, setState] = useState({});
  const { refresh } = useContext(Changes);
  const own = useRef({}).current;
  useLayoutEffect(() => () => Object.assign(own, { isGone: true }), []);
  function report(job) {
    if (own.isGone) throw new Error("Nobody waits for this any more.");
    setState({ isBusy: true, job });
  }
  async function run(action) {
    if (own.isBusy) return;
    own.isBusy = true;
    setState({ isBusy: true });
    try {
      const outcome = await action(report);
      await refresh();
      const isShown = typeof outcome === "string" || outcome?.props || Array.isArray(outcome);
      setState({ outcome: isShown && outcome });
    } catch (error) {
      setState({ error });
    }
    own.isBusy = false;
  }
  const shown = html`
    ${state.job && html`<${Waiting} job=${state.job} />`}
    <${Problem} error=${state.error} follows />
    ${state.outcome && html`<${Outcome}>${state.outcome}<//>`}`;
  return { run, shown, isBusy: Boolean(state.isBusy) };
}

function Outcome({ children }) {
  const box = useRef();
  useLayoutEffect(() => void box.current.scrollIntoView({ block: "nearest" }), []);
  return typeof children === "string"
    ? html`<p ref=${box} class="done" role="status">${children}</p>`
    : html`<div ref=${box} class="outcome">${children}</div>`;
}

// A `deliberate` form is sent by its button alone, and not by Enter in a field.
export function Form({ action, deliberate, children, ...rest }) {
  const { run, shown, isBusy } = useAction();
  function onSubmit(event) {
    event.preventDefault();
    const { target: form, submitter } = event;
    const values = new FormData(form, submitter);
    run(async (report) => {
      try {
        return await action(values, report, form);
      } catch (error) {
        throw new Error(withLabels(error.message, form));
      }
    });
  }
  function onKeyDown(event) {
    if (deliberate && event.key === "Enter" && event.target.matches("input, select")) {
      event.preventDefault();
    }
  }
  return html`
    <form onSubmit=${onSubmit} onKeyDown=${onKeyDown} ...${rest}>
      <${Busy.Provider} value=${isBusy}>${children}<//>
    </form>
    ${shown}`;
}

export const Submit = ({ kind = "main", children, ...rest }) =>
  html`<button type="submit" class=${kind} aria-disabled=${useContext(Busy)} ...${rest}>${children}</button>`;

export function Button({ action, kind, children, ...rest }) {
  const { run, shown, isBusy } = useAction();
  // The second half of a double click may land on what has taken the first one's place.
  const onClick = (event) => event.detail > 1 || run(action);
  return html`
    <button type="button" class=${kind} aria-disabled=${isBusy} onClick=${onClick} ...${rest}>
      ${children}
    </button>
    ${shown}`;
}

// An input; with `rows` a text area; with `options` a choice. A `hint` is read out with it.
export function Field({ label, hint, grow, options, initial, rows, ...rest }) {
  const id = useId();
  const own = { id, "aria-describedby": hint ? `${id}-hint` : null, ...rest };
  const typed = { dir: "auto", ...("value" in rest || { defaultValue: initial }), ...own };
  const option = ([value, name]) =>
    html`<option key=${value} value=${value} selected=${value === initial}>${name}</option>`;
  const control = options
    ? html`<select ...${own}>${options.map(asPair).map(option)}</select>`
    : rows
      ? html`<textarea rows=${rows} ...${typed}></textarea>`
      : html`<input ...${typed} />`;
  return html`<div class=${grow ? "field grow" : "field"}>
    <label for=${id}>${label}</label>
    ${control}
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

const asPair = (option) => (Array.isArray(option) ? option : [option, option]);

export const Tick = ({ label, initial, ...rest }) => html`
  <label class="tick">
    <input type="checkbox" defaultChecked=${initial} ...${rest} /><span>${label}</span>
  </label>`;

export function Ticks({ label, hint, name, options, initial = [] }) {
  const tick = ([value, words]) =>
    html`<${Tick} key=${value} label=${words} name=${name} value=${value} initial=${initial.includes(value)} />`;
  return html`<fieldset>
    <legend>${label}</legend>
    ${hint && html`<small>${hint}</small>`}
    <div class="ticks">${options.map(asPair).map(tick)}</div>
  </fieldset>`;
}

// The state of a control, and the attributes that bind it.
export function useChoice(initial) {
  const [value, setValue] = useState(initial);
  return [value, { value, onInput: (event) => setValue(event.target.value) }];
}

export const orNull = (values, name) => values.get(name)?.trim() || null;
export const numberOrNull = (values, name) => (values.get(name) ? Number(values.get(name)) : null);
export const someOrNull = (values, name) => (values.has(name) ? values.getAll(name) : null);
