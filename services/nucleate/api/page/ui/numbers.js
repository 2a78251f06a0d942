import { html } from "./preact.js";

export const number = (value) => value.toLocaleString("en");
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const points = (share) => (100 * share).toFixed(1);
export const decimal = (value) => value.toFixed(2);
export const day = (moment) =>
  new Date(moment).toLocaleDateString("en-GB", { dateStyle: "medium" });
export const capital = (word) => word[0].toUpperCase() + word.slice(1);

export function count(value, noun) {
  const plural = noun.endsWith("ch") ? `${noun}es` : `${noun}s`;
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function interval(measured, write = decimal) {
  if (!measured) return "–";
  const estimate = measured.estimate === null ? "not known yet" : write(measured.estimate);
  return html`${estimate} <small>(${write(measured.lower)} to ${write(measured.upper)})</small>`;
}
