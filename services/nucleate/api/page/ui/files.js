// Choosing a file and how to read it, and saving a table.

import { post, saveAs } from "../service.js";
import { Field, Tick } from "./forms.js";
import { More, Notes, Problem, Table } from "./layout.js";
import { useLoad, Waiting } from "./loading.js";
import { Fragment, html, useState } from "./preact.js";

const ENCODINGS = [
  ["utf-8", "Unicode (UTF-8)"],
  ["cp1252", "Western European"],
  ["cp1250", "Central European"],
  ["cp1251", "Cyrillic"],
  ["cp1255", "Hebrew"],
  ["cp1256", "Arabic"],
  ["gb18030", "Chinese"],
  ["cp932", "Japanese"],
  ["utf-16", "Unicode text (UTF-16)"],
];
const SEPARATORS = [
  ["", "As the file shows"],
  [",", "Comma"],
  [";", "Semicolon"],
  ["tab", "Tab"],
  ["|", "Bar"],
];
export const TABLE_FORMATS = [
  ["xlsx", "Excel"],
  ["csv", "CSV"],
  ["parquet", "Parquet"],
  ["jsonl", "JSON Lines"],
];

// The function within gets the file's preview, and `upload`, which adds the file to a form's values.
// Each file starts with fresh choices. One that stays `unread` gets no preview.
export function FileChoice({ label, hint, unread, children }) {
  const [chosen, setChosen] = useState({ turn: 0 });
  const take = ([file]) => file && setChosen({ file, turn: chosen.turn + 1 });
  function onDrop(event) {
    event.preventDefault();
    take(event.dataTransfer.files);
  }
  function onChange({ target }) {
    take([...target.files]);
    target.value = ""; // so that the same file, once corrected, can be chosen again
  }
  return html`
    <label class="drop" onDrop=${onDrop} onDragOver=${(event) => event.preventDefault()}>
      <strong>${label}</strong>
      <span class="soft"><bdi>${chosen.file?.name ?? "Drop it here, or click to choose"}</bdi></span>
      <input type="file" class="unseen" onChange=${onChange} />
    </label>
    ${hint && html`<p class="soft">${hint}</p>`}
    ${chosen.file && html`<${Reading} key=${chosen.turn} file=${chosen.file} unread=${unread}>${children}<//>`}`;
}

function Reading({ file, unread, children }) {
  const [layout, setLayout] = useState([]);
  function upload(values = []) {
    const all = new FormData();
    for (const [name, value] of [...values, ...layout, ["file", file]]) all.append(name, value);
    return all;
  }
  const { data, error, retry } = useLoad(
    async () => (unread ? {} : post("/v1/previews", upload())),
    layout,
  );
  const onChange = ({ currentTarget }) => setLayout([...new FormData(currentTarget)]);
  const needsChoice = Boolean(error || data?.may_lack_header || layout.length);
  return html`
    <${Problem} error=${error} retry=${error && !error.status && retry} follows />
    <${More} title="How to read the file" open=${needsChoice}>
      <form onChange=${onChange} onSubmit=${(event) => event.preventDefault()}>
        <div class="row">
          <${Field} label="Characters" name="encoding" options=${ENCODINGS} />
          <${Field} label="Separator" name="separator" options=${SEPARATORS} />
          <${Field} label="Sheet" name="sheet" placeholder="Or R object" />
          <${Field} label="Time zone" name="time_zone" placeholder="For R: Europe/Berlin" />
        </div>
        <${Tick} label="The file has no header row" name="header" value="false" />
        <${Tick} label="Keep HTML and other markup" name="raw_text" value="true" />
      </form>
    <//>
    ${!data && !error && html`<${Waiting} />`}
    ${data && html`<${Fragment} key=${layout.join()}>${data.rows && html`<${FirstRows} ...${data} />`}${children({ ...data, file, upload })}<//>`}`;
}

function FirstRows({ columns, rows, may_lack_header, notes }) {
  const doubt =
    "The first row is taken as the names of the columns. If it is one of your texts, tick “The file has no header row”.";
  const cells = rows.map((row) => row.map((cell) => html`<bdi>${cell}</bdi>`));
  return html`
    <${Notes} notes=${[may_lack_header && doubt, ...notes]} />
    <${Table} name="The first rows" columns=${columns.map((name) => name || "(no name)")} rows=${cells} wide />`;
}

// Text that a spreadsheet would run as a formula gets an apostrophe before it.
export function saveTable(filename, records) {
  const cell = (value) =>
    typeof value === "string"
      ? `"${value.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`
      : (value ?? "");
  const flat = records.map((record) =>
    Object.fromEntries(
      Object.entries(record).flatMap(([name, value]) =>
        value && typeof value === "object"
          ? Object.entries(value).map(([part, inner]) => [`${name}_${part}`, inner])
          : [[name, value]],
      ),
    ),
  );
  const names = [...new Set(flat.flatMap(Object.keys))].filter((name) =>
    flat.some((record) => (record[name] ?? null) !== null),
  );
  const lines = [names, ...flat.map((record) => names.map((name) => record[name]))];
  const text = lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
  saveAs(new Blob(["\ufeff", text], { type: "text/csv" }), filename);
}
