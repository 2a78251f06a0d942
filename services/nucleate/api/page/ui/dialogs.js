import { Field, Form, Submit } from "./forms.js";
import { html, render, useLayoutEffect, useRef, useState } from "./preact.js";

// The function within gets a way to close it.
export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    dialog.current.showModal();
    dialog.current.querySelector("input:not([type=hidden]), select, textarea")?.focus();
  }, []);
  function close() {
    dialog.current?.close();
    onClose();
  }
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
    <div class="title">
      <h2><bdi>${title}</bdi></h2>
      <button type="button" class="plain" onClick=${close}>Close</button>
    </div>
    ${children(close)}
  </dialog>`;
}

export function DialogButton({ label, title = label, kind, children, ...rest }) {
  const [isOpen, setOpen] = useState(false);
  return html`
    <button type="button" class=${kind} onClick=${() => setOpen(true)} ...${rest}>${label}</button>
    ${isOpen && html`<${Dialog} title=${title} onClose=${() => setOpen(false)}>${children}<//>`}`;
}

// Whether the user goes on, once they know what follows.
export async function confirms(verb, consequence) {
  const place = document.body.appendChild(document.createElement("div"));
  const { promise, resolve } = Promise.withResolvers();
  const content = (close) => {
    function agree() {
      resolve(true);
      close();
    }
    return html`
      <p>${consequence}</p>
      <div class="row">
        <button type="button" class="main" onClick=${agree}>${verb}</button>
        <button type="button" onClick=${close}>Cancel</button>
      </div>`;
  };
  render(html`<${Dialog} title="${verb}?" onClose=${() => resolve(false)}>${content}<//>`, place);
  const agrees = await promise;
  render(null, place);
  place.remove();
  return agrees;
}

// A button that opens a form. The form closes once its action has worked.
export function FormButton({ label, verb = label, action, children, ...rest }) {
  const content = (close) => {
    async function act(...given) {
      await action(...given);
      close();
    }
    return html`<${Form} action=${act}>${children}<p><${Submit}>${verb}<//></p><//>`;
  };
  return html`<${DialogButton} label=${label} ...${rest}>${content}<//>`;
}

export function DeleteButton({ what, name, consequence, action }) {
  function check(values) {
    if (values.get("name").trim() !== name) throw new Error(`That is not its name, “${name}”.`);
    return action();
  }
  return html`
    <${FormButton} label="Delete ${what}" verb="Delete for good" kind="danger" action=${check}>
      <p>${consequence} This cannot be undone.</p>
      <${Field} label="Type its name" hint=${name} name="name" autocomplete="off" required />
    <//>`;
}
