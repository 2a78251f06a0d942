// The files to take away.

import { download, withQuery } from "../../service.js";
import { TABLE_FORMATS } from "../../ui/files.js";
import { Button, Field, Tick, useChoice } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { html, useState } from "../../ui/preact.js";
import { OfModel } from "./parts/validations.js";

const File = ({ name, about, url, filename, children }) => html`<li>
  <div><strong>${name}</strong><p class="soft">${about}</p>${children}</div>
  <div class="choices">
    <${Button} aria-label="Download: ${name}" action=${(report) => download(url, filename, report)}>Download<//>
  </div>
</li>`;

export function Downloads({ path, corpus }) {
  const [format, bound] = useChoice("xlsx");
  const table = (owner, route, stem = route) => ({
    url: `${owner}/${route}?format=${format}`,
    filename: `${stem}.${format}`,
  });
  function ofModel(owner, validation) {
    const suffix = validation ? `-validation-${validation.number}` : "";
    return html`<ul class="list">
      <${File} name="Classified texts" ...${table(owner, "classified", `classified${suffix}`)}
        about="Your table with each concept's label: a coder's where there is one, else the model's. A count of these is not the concept's share." />
      ${
        validation &&
        corpus.parent_id &&
        html`
        <${File} name="Classified documents" ...${table(owner, "document-predictions", `documents${suffix}`)}
          about="The model's prediction for each whole document." />`
      }
      <${File} name="The model" url="${owner}/model.zip" filename="model${suffix}.zip"
        about="To classify other files elsewhere. It holds words and vectors of your texts, so share it as you would them. It holds no language model's answers." />
    </ul>`;
  }
  return html`
    <${Field} label="Tables as" options=${TABLE_FORMATS} ...${bound} />
    <${Card} title="For the paper">
      <ul class="list">
        <${File} name="Report" url="${path}/report.html" filename="report.html"
          about="A methods paragraph, every validation and the findings that you kept, for an appendix." />
        <${Archive} path=${path} />
      </ul>
    <//>
    <${Card} title="From the model"><${OfModel} path=${path} prefersFrozen>${ofModel}<//><//>
    <${Card} title="From the coders">
      <ul class="list">
        <${File} name="Labels" ...${table(path, "labels")} about="The label that counts for each text and concept in training, with its votes." />
        <${File} name="Each coder's answers" ...${table(path, "coders-answers")} about="Every answer that counts, by coder, from validations too." />
        <${File} name="Training texts" ...${table(path, "training-set")} about="What the model learns from, with the texts and pasted examples." />
        <${File} name="The whole record" ...${table(path, "label-log")} about="Everything that was ever answered, corrected or withdrawn." />
      </ul>
    <//>`;
}

function Archive({ path }) {
  const [holds, setHolds] = useState({});
  const tick = (name, label) =>
    html`<${Tick} label=${label} onChange=${({ target }) => setHolds({ ...holds, [name]: target.checked })} />`;
  return html`
    <${File} name="Replication archive" url=${withQuery(`${path}/archive.zip`, holds)} filename="archive.zip"
      about="Labels, weights and a script that recomputes the estimates.">
      ${tick("columns", "With the columns that kept findings use")}
      ${tick("texts", "With the texts")}
    <//>`;
}
