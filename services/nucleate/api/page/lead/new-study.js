// From a file to a study: choose the file, pick its columns, and write the concepts meanwhile.

import { alertBox, attempt, button, card, choice, count, field, fill, form, h, number, para, soft, submit, table, tick } from "../dom.js";
import { failure, get, list, post, send } from "../service.js";

const ENCODINGS = [["utf-8", "Unicode (UTF-8)"], ["cp1252", "Western European"], ["cp1250", "Central European"], ["cp1251", "Cyrillic"], ["cp1255", "Hebrew"], ["cp1256", "Arabic"], ["gb18030", "Chinese"], ["cp932", "Japanese"], ["utf-16", "Unicode text (UTF-16)"]];

export async function newStudyView(corpusId, signal) {
  const content = corpusId ? conceptsStep(await get(`/v1/corpora/${encodeURIComponent(corpusId)}`), signal) : await fileStep();
  return [h("h1", {}, "Start a study"), content];
}

async function fileStep() {
  const corpora = (await list("/v1/corpora")).filter((corpus) => corpus.documents).reverse();
  const [problem, columns] = [alertBox(), h("div")];
  const input = h("input", { type: "file", name: "file", required: true });
  const ondrop = (event) => {
    event.preventDefault();
    input.files = event.dataTransfer.files;
    preview();
  };
  const reading = h(
    "form",
    { onchange: () => preview(), onsubmit: (event) => event.preventDefault() },
    h("label.drop", { ondrop, ondragover: (event) => event.preventDefault() }, "Drop a file here, or choose one", input),
    soft("Excel, CSV, SPSS, Stata, R, JSON, Parquet, Word, PDF, an export of Nexis, Factiva, PubMed or Web of Science, RIS, BibTeX, or a ZIP of several files. It goes only to the computer that runs Nucleate."),
    problem,
    h("div.row", {}, field("Characters", choice("encoding", ENCODINGS)), field("Sheet, if there are several", h("input", { name: "sheet" })), field("Time zone, for R files", h("input", { name: "time_zone", placeholder: "Europe/Berlin" })), tick("The file has no header row", { name: "header", value: "false" }), tick("Keep HTML and other markup", { name: "raw_text", value: "true" })),
  );
  function preview() {
    if (!input.files.length) return;
    const upload = new FormData(reading);
    fill(columns, soft("Reading the file…"));
    attempt(input, problem, async () => {
      const found = await post("/v1/previews", upload).catch(inPageWords).finally(() => fill(columns));
      fill(columns, columnsStep(upload, found));
    });
  }
  const known = corpora.map((corpus) => h("li", {}, h("a", { href: `#/new/${corpus.id}`, dir: "auto" }, corpus.name), h("span.soft", {}, count(corpus.documents, corpus.unit))));
  return [card("1. Choose your texts", reading), columns, known.length > 0 && card("Or use texts that are here already", h("ul.list", {}, known))];
}

const REMEDIES = {
  "file-encoding": "Save the file as “CSV UTF-8”, or choose its language under Characters below.",
  "file-ids": "Choose another column to identify the texts, or “None: number the rows”.",
};

function inPageWords(error) {
  if (Object.hasOwn(REMEDIES, error.type)) error.message = `${error.reason} ${REMEDIES[error.type]}`;
  throw error;
}

function columnsStep(upload, { columns, rows, text_columns, id_column, may_lack_header, notes }) {
  const length = (k) => rows.reduce((sum, row) => sum + row[k].length, 0);
  const longest = columns[columns.map((_, k) => k).sort((a, b) => length(b) - length(a))[0]];
  const likeliest = text_columns.length ? text_columns : [longest];
  let corpus;
  async function start(values) {
    if (!values.has("text_column")) throw new Error("Tick the column that holds the texts.");
    for (const [name, value] of upload) values.append(name, value);
    // Left to the format, a reference's title stays a column as well.
    if (text_columns.length > 1 && values.getAll("text_column").join() === text_columns.join()) values.delete("text_column");
    values.set("number_rows", !values.get("id_column"));
    corpus ??= await post("/v1/corpora", { name: upload.get("file").name.slice(0, 200) });
    let job = await (await send("POST", `/v1/corpora/${corpus.id}/imports`, values)).json();
    fill(state, "Reading the file. The first time, this also fetches a language model.");
    try {
      while (!(await get(`/v1/corpora/${corpus.id}`)).documents) {
        if (job.error) inPageWords(failure(job.error));
        job = await get(`/v1/jobs/${job.id}?wait=0.3`);
        if (job.progress > 0 && job.progress < 1) fill(state, `Reading the file: ${Math.round(100 * job.progress)}%.`);
      }
    } finally {
      fill(state);
    }
    location.hash = `#/new/${corpus.id}`;
  }
  const state = h("p.note", { role: "status" });
  const usable = columns.filter(Boolean);
  return card(
    "2. Pick the columns",
    may_lack_header && h("p.note", {}, "The first row is taken as the names of the columns. If ", h("bdi", {}, `“${longest.slice(0, 80)}”`), " is one of your texts, tick “The file has no header row” above."),
    notes.map((note) => h("p.note", {}, note)),
    table("The first rows", columns.map((name) => name || "(no name)"), rows),
    form(
      start,
      h("fieldset", {}, h("legend", {}, "Which columns hold the text to code?"), h("div.row", {}, usable.map((name) => tick(name, { name: "text_column", value: name, checked: likeliest.includes(name) })))),
      h("div.row", {}, field("Which column identifies a text?", choice("id_column", [["", "None: number the rows"], ...usable], id_column ?? "")), submit("Import")),
      state,
    ),
  );
}

export function embeddingProgress(corpus, signal) {
  const [bar, words, problem] = [h("progress", { "aria-label": "Texts prepared" }), h("p.soft"), alertBox()];
  const path = `/v1/corpora/${corpus.id}`;
  const resume = button("Resume", problem, () => send("POST", `${path}/embeddings`), { hidden: true });
  function draw({ embedded, documents, embedding, engine_note }) {
    Object.assign(bar, { max: documents, value: embedded });
    const isDone = embedded === documents;
    resume.hidden = isDone || embedding;
    const rest = resume.hidden ? "You can write concepts and search by keywords meanwhile." : "The work was stopped.";
    fill(words, isDone ? `All ${number(documents)} texts are ready.` : `${number(embedded)} of ${number(documents)} texts are prepared. ${rest} ${engine_note ?? ""}`);
    if (!isDone && !signal.aborted) setTimeout(() => get(path).then(draw, () => draw({ embedded, documents, embedding })), 1000);
  }
  draw(corpus);
  return [bar, words, resume, problem];
}

function conceptsStep(corpus, signal) {
  const concepts = h("div");
  const addConcept = () => {
    const name = h("input", { name: "concept", maxlength: 200, required: !concepts.children.length, dir: "auto" });
    const definition = h("textarea", { name: "definition", rows: 2, dir: "auto" });
    concepts.append(h("div.row.upper", {}, field(`Concept ${concepts.children.length + 1}`, name), field("Definition", definition, ".grow")));
    name.focus();
  };
  async function create(values) {
    const definitions = values.getAll("definition");
    const written = values.getAll("concept").map((name, k) => ({ name, definition: definitions[k] }));
    const nameless = written.findIndex((one) => !one.name.trim() && one.definition.trim());
    if (nameless >= 0) throw new Error(`Concept ${nameless + 1} needs a name.`);
    const body = { name: values.get("name"), corpus_id: corpus.id, concepts: written.filter((one) => one.name.trim()), exclusive: values.has("exclusive"), team: { coders: [] } };
    location.hash = `#/study/${(await post("/v1/studies", body)).id}`;
  }
  addConcept();
  const [sample, notes] = [h("p.soft"), h("div")];
  get(`/v1/corpora/${corpus.id}/documents?limit=1`).then(({ items }) => fill(sample, "The first begins: ", h("bdi", {}, `“${items[0]?.text.slice(0, 200)}”`)));
  list(`/v1/corpora/${corpus.id}/imports`).then((imports) => fill(notes, imports.flatMap((one) => one.notes).map((note) => h("p.note", {}, note))));
  return [
    card(corpus.name, embeddingProgress(corpus, signal), sample, notes),
    card(
      "3. Write your concepts",
      soft("Coders see the definitions, and the model uses them too. Write them in the language of your texts."),
      form(
        create,
        h("div.row", {}, field("Name of the study", h("input", { name: "name", required: true, maxlength: 200, dir: "auto" }), ".grow")),
        concepts,
        para(h("button", { type: "button", onclick: addConcept }, "Add a concept")),
        tick("A text can have only one of these concepts", { name: "exclusive" }),
        para(submit("Create the study")),
      ),
    ),
  ];
}
