import { html } from "../ui/preact.js";
import { Administration } from "./administration.js";
import { CorpusView } from "./corpus.js";
import { Home } from "./home.js";
import { NewStudy } from "./new-study.js";
import { Frame } from "./study/frame.js";

const PLACES = new Map([
  ["study", Frame],
  ["new", NewStudy],
  ["corpus", CorpusView],
  ["lab", Administration],
]);

export function LeadView({ address: { place, id, view }, me }) {
  return html`<${PLACES.get(place) ?? Home} key="${place} ${id}" id=${id} view=${view} me=${me} />`;
}
