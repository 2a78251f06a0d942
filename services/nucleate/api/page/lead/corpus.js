import { get } from "../service.js";
import { Heading } from "../ui/layout.js";
import { Watch } from "../ui/loading.js";
import { html } from "../ui/preact.js";
import { Naming } from "./naming.js";
import { CorpusCards } from "./texts/cards.js";
import { Preparing } from "./texts/preparing.js";

export function CorpusView({ id }) {
  const path = `/v1/corpora/${id}`;
  const consequence =
    "The texts and their vectors are erased. Any study of them must be deleted first.";
  const content = (corpus) => html`
    <div class="title">
      <${Heading} within=${corpus.name}>Texts<//>
      <a class="button main" href="#/new/${id}">Start a study</a>
    </div>
    <${Preparing} corpus=${corpus} />
    <${CorpusCards} corpus=${corpus} />
    <${Naming} what="these texts" path=${path} name=${corpus.name} consequence=${consequence} />`;
  return html`<${Watch} from=${() => get(path)}>${content}<//>`;
}
