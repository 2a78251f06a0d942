import { Card } from "../../ui/layout.js";
import { html } from "../../ui/preact.js";
import { Naming } from "../naming.js";

export function Settings({ path, study, corpus }) {
  const consequence = "The study is erased, with every label and validation. Its texts stay.";
  return html`
    <${Naming} what="the study" path=${path} name=${study.name} consequence=${consequence} />
    <${Card} title="Its texts" about="Several studies can share them.">
      <a href="#/corpus/${corpus.id}">Rename or delete <bdi>${corpus.name}</bdi></a>
    <//>`;
}
