// A later file is read like a corpus's first, where it has the same columns.

import { list } from "../../service.js";
import { Load } from "../../ui/loading.js";
import { html } from "../../ui/preact.js";

// The function within gets the file's names for the columns of ids, texts and vectors that the
// corpus of this `id` began with, and whether that had ids of its own.
export function LikeFirst({ id, columns, children }) {
  const own = (name) =>
    name && columns.find((column) => column.toLowerCase() === name.toLowerCase());
  const content = ([{ layout } = {}]) =>
    children({
      id_column: own(layout?.id_column),
      text_columns: layout?.text_columns.every(own) ? layout.text_columns.map(own) : null,
      vector_column: own(layout?.vector_column),
      hasIds: Boolean(layout?.id_column),
    });
  const from = async () => (id ? list(`/v1/corpora/${id}/imports`, 1) : []);
  return html`<${Load} from=${from} costly>${content}<//>`;
}
