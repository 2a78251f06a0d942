import { html } from "../../ui/preact.js";
import { CorpusCards } from "../texts/cards.js";
import { Why } from "./parts/explanation.js";

export function Texts({ path, corpus, concepts }) {
  const why = (id) => html`<${Why} owner=${path} id=${id} concepts=${concepts} />`;
  return html`<${CorpusCards} corpus=${corpus} actions=${why} />`;
}
