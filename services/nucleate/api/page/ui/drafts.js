import { useState } from "./preact.js";

// State that outlasts a reload. Setting it to undefined forgets it.
export function useDraft(name, initial) {
  const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(name)));
  function keep(next) {
    if (next === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(next));
    setValue(next);
  }
  return [value ?? initial, keep];
}
