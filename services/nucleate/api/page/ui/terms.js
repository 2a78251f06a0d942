// The field's words, each in a plain sentence.

import { html } from "./preact.js";

const TERMS = {
  Precision: "Of the texts that the model calls yes, the share that coders call yes too.",
  Recall: "Of the texts that coders call yes, the share that the model finds.",
  F1: "Precision and recall in one figure, from 0 to 1. It is high only if both are.",
  Brackets: "The 95% interval: the range in which the true figure very likely lies.",
  "Krippendorff's alpha":
    "How far coders agree beyond chance: 0 is chance and 1 is perfect. Journals often ask for 0.67 or 0.8.",
  "Agreement on yes": "If one coder says yes, the chance that another does too.",
  Strata:
    "Groups of texts that are each sampled at random, such as likely and unlikely ones, or bands of similarity.",
  Centroid: "The average of your examples. It moves when new ones differ from the old.",
  Similarity: "How close a text is in meaning to the centroid, up to 1.",
};

export const Terms = ({ of }) => html`
  <dl class="terms">
    ${of.map((term) => html`<div><dt>${term}:</dt> <dd>${TERMS[term]}</dd></div>`)}
  </dl>`;
