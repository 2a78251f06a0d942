// Templates become elements and are never parsed as markup, so a document's text stays text.
// They drop the space around a line break, so a line never ends beside a value within a sentence.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);
export * from "../vendor/hooks.js";
export { createContext, Fragment, render } from "../vendor/preact.js";
