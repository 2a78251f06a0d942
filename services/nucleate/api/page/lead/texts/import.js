// From a file to documents, in a new corpus or in one that is there.

import { failure, get, list, post, remove, startJob, withQuery } from "../../service.js";
import { confirms } from "../../ui/dialogs.js";
import { FileChoice } from "../../ui/files.js";
import { Field, Form, orNull, Submit, Ticks } from "../../ui/forms.js";
import { More } from "../../ui/layout.js";
import { html } from "../../ui/preact.js";
import { LikeFirst } from "./layout.js";
import { rememberWork } from "./preparing.js";

const FORMATS =
  "Excel, CSV, SPSS, Stata, R, JSON, Parquet, Word, PDF, an export of Nexis, Factiva, PubMed or Web of Science, RIS, BibTeX, or a ZIP of several files. It goes only to the computer that runs Nucleate.";
const LANGUAGES = [
  ["", "As the texts show"],
  ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Several languages"],
];
export const PRECISIONS = [
  ["", "The fastest here"],
  ["full", "Full, to reproduce a paper"],
];

// `onImported` gets the corpus's id and the import, as soon as the texts can be searched.
export function Import({ label, into, onImported }) {
  const form = (preview) => html`<${LikeFirst} id=${into} columns=${preview.columns}>
    ${(first) => html`<${Columns} ...${{ preview, first, into, onImported }} />`}
  <//>`;
  return html`<${FileChoice} label=${label} hint=${FORMATS}>${form}<//>`;
}

export function likeliestText({ columns, rows, text_columns }) {
  const length = (name) => rows.reduce((sum, row) => sum + row[columns.indexOf(name)].length, 0);
  const longest = columns.toSorted((one, other) => length(other) - length(one)).slice(0, 1);
  return text_columns.length ? text_columns : longest;
}

function Columns({ preview, first, into, onImported }) {
  const { text_columns, id_column, file, upload } = preview;
  const usable = preview.columns.filter(Boolean);

  async function start(values, report) {
    const chosen = values.getAll("text_column");
    if (!chosen.length) throw new Error("Tick the column that holds the texts.");
    const unlike =
      "Your earlier texts have ids of their own, and these would get numbers for good.";
    if (first.hasIds && !values.get("id_column") && !(await confirms("Number the rows", unlike)))
      return null;
    // Left to the format, a reference's title stays a column as well.
    const isFormats = chosen.length > 1 && chosen.join() === text_columns.join();
    const given = upload([
      ...(isFormats ? [] : chosen.map((name) => ["text_column", name])),
      ...["id_column", "vector_column"].map((name) => [name, values.get(name)]),
      ["number_rows", !values.get("id_column")],
    ]);
    if (into) return onImported(into, await imported(into, given, report));
    const { id, name } = await post("/v1/corpora", {
      name: file.name.slice(0, 200),
      encoder: orNull(values, "encoder") ?? orNull(values, "language"),
      precision: orNull(values, "precision"),
    });
    const done = await imported(id, given, report).catch(async (error) => {
      if (error.status) await remove(withQuery(`/v1/corpora/${id}`, { name }));
      throw error;
    });
    return onImported(id, done);
  }

  const ofNew = html`
    <${Field} label="Language" name="language" options=${LANGUAGES} />
    <${Field} label="Encoder" name="encoder" placeholder="Chosen for you" />
    <${Field} label="Precision" name="precision" options=${PRECISIONS} />`;
  return html`<${Form} action=${start}>
    <${Ticks} label="Which columns hold the text to code?" name="text_column" options=${usable} initial=${first.text_columns ?? likeliestText(preview)} />
    <${Field} label="Which column identifies a text?" name="id_column" options=${[["", "None: number the rows"], ...usable]} initial=${first.id_column ?? id_column ?? ""} />
    <${More} title="More choices">
      <p class="soft">An encoder turns each text into a vector: numbers that stand for its meaning.</p>
      <div class="row">
        ${!into && ofNew}
        <${Field} label="Column of vectors" name="vector_column" options=${[["", "None"], ...usable]} initial=${first.vector_column} />
      </div>
    <//>
    <p><${Submit}>Import<//></p>
  <//>`;
}

async function imported(id, upload, report) {
  const path = `/v1/corpora/${id}/imports`;
  const before = (await list(path)).length;
  report({ words: "Sending the file…" });
  let job = await startJob(path, upload);
  const words =
    "Reading the file. The first time, Nucleate also downloads an encoder, which can take some minutes.";
  for (;;) {
    const imports = await list(path);
    if (imports.length > before || job.state === "done") {
      rememberWork(id, job);
      return imports.at(-1);
    }
    if (job.error) throw failure(job.error);
    report({ ...job, words });
    job = await get(`/v1/jobs/${job.id}?wait=0.3`);
  }
}
