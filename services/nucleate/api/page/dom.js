// Elements are built, never parsed, so a document's text cannot become markup.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const card = (title, ...children) => h("section.card", {}, title && h("h2", { dir: "auto" }, title), children);
export const para = (...children) => h("p", {}, children);
export const soft = (...children) => h("p.soft", {}, children);
export const text = (...children) => h("div.text", { dir: "auto", tabindex: 0 }, children);
export const field = (label, control, kind = "") => h(`label${kind}`, {}, label, control);
export const tick = (label, attributes) => h("label.tick", {}, h("input", { type: "checkbox", ...attributes }), label);
export const alertBox = () => h("p.error", { role: "alert" });
export const submit = (label) => h("button.main", { type: "submit" }, label);

export function choice(name, options, chosen) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h("select", { name }, pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

export function table(name, columns, rows) {
  const head = h("thead", {}, h("tr", {}, columns.map((column) => h("th", { scope: "col" }, column))));
  const body = h("tbody", {}, rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell)))));
  return h("div.scroll", { tabindex: 0, role: "group", "aria-label": name }, h("table", {}, head, body));
}

// Runs an action once at a time, and shows its error beside what started it.
export async function attempt(control, problem, action) {
  const hadFocus = document.activeElement === control;
  if (control.disabled) return;
  control.disabled = true;
  problem.textContent = "";
  try {
    await action();
  } catch (error) {
    problem.textContent = error.message;
  } finally {
    control.disabled = false;
    if (hadFocus && document.activeElement === document.body) control.focus();
  }
}

export function form(action, ...children) {
  const problem = alertBox();
  const onsubmit = (event) => {
    event.preventDefault();
    const values = new FormData(event.target, event.submitter);
    attempt(event.submitter ?? event.target, problem, () => action(values));
  };
  return h("form", { onsubmit }, children, problem);
}

export function button(label, problem, action, attributes = {}) {
  const onclick = () => attempt(made, problem, action);
  const made = h("button", { type: "button", onclick, ...attributes }, label);
  return made;
}

// The answer shows as chosen once it is saved, and can be changed.
export function yesOrNo(problem, save) {
  const buttons = ["Yes", "No"].map((label) => {
    async function choose() {
      await save(label.toLowerCase());
      for (const one of buttons) one.setAttribute("aria-pressed", one.textContent === label);
    }
    return button(label, problem, choose, { "aria-pressed": "false" });
  });
  return buttons;
}

export function dialog(title, ...children) {
  const close = h("button", { type: "button", onclick: () => made.close() }, "Close");
  const made = h("dialog", { "aria-label": title, onclose: () => made.remove() }, h("h2", {}, title), children, para(close));
  document.body.append(made);
  made.showModal();
  return made;
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;

export function interval(measured, write = (value) => value.toFixed(2)) {
  if (!measured) return "–";
  const estimate = measured.estimate === null ? "not known yet" : write(measured.estimate);
  return [estimate, " ", h("small", {}, `(${write(measured.lower)} to ${write(measured.upper)})`)];
}
