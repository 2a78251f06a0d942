// Renaming and deleting, for a study or a corpus.

import { put, remove, withQuery } from "../service.js";
import { DeleteButton } from "../ui/dialogs.js";
import { Field, Form, Submit } from "../ui/forms.js";
import { Card } from "../ui/layout.js";
import { html } from "../ui/preact.js";

export function Naming({ what, path, name, consequence }) {
  const rename = (values) =>
    put(`${path}/name`, { name: values.get("name") }).then(() => "Renamed.");
  async function erase() {
    await remove(withQuery(path, { name }));
    location.hash = "#/";
  }
  return html`
    <${Card} title="Rename">
      <${Form} action=${rename}>
        <div class="row">
          <${Field} label="Name of ${what}" name="name" initial=${name} required maxlength="200" grow />
          <${Submit} kind="">Rename<//>
        </div>
      <//>
    <//>
    <${Card} title="Delete" about=${consequence}>
      <${DeleteButton} what=${what} name=${name} consequence=${consequence} action=${erase} />
    <//>`;
}
