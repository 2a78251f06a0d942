import { get, withQuery } from "../../../service.js";
import { Card, More, Table } from "../../../ui/layout.js";
import { Load } from "../../../ui/loading.js";
import { interval, number, percent } from "../../../ui/numbers.js";
import { html } from "../../../ui/preact.js";
import { Terms } from "../../../ui/terms.js";

const MEASURES = ["Krippendorff's alpha", "Agreement on yes"];

export function Agreement({ path, validation_id }) {
  const url = withQuery(`${path}/agreement`, { validation_id });
  return html`<${Card} title="Agreement"><${Load} from=${() => get(url)} keys=${[url]}>${Figures}<//><//>`;
}

function Figures({ sample, items }) {
  const measured = items.filter((item) => item.documents);
  if (!measured.length)
    return html`<p class="soft">It appears once two coders have coded the same texts.</p>`;
  const figures = (one) => [interval(one.alpha), interval(one.on_positives)];
  const rows = measured.map((item) => [item.concept, number(item.documents), ...figures(item)]);
  const coderRow = (concept) => (coder) => [
    `${concept}: ${coder.coder}`,
    number(coder.shared),
    ...figures(coder),
    coder.positive_rate === null ? "–" : percent(coder.positive_rate, 0),
  ];
  const coders = measured.flatMap((item) =>
    item.coders.filter((one) => one.shared).map(coderRow(item.concept)),
  );
  return html`
    <p class="soft">${sample}</p>
    <${Table} name="Agreement" columns=${["Concept", "Shared texts", ...MEASURES]} rows=${rows} />
    <${More} title="Each coder against the others">
      <${Table} name="Agreement by coder" columns=${["Coder", "Shared texts", ...MEASURES, "Says yes"]} rows=${coders} />
    <//>
    <${Terms} of=${[...MEASURES, "Brackets"]} />`;
}
