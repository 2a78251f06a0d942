// How the study classifies.

import { download, list, put, remove, startJob } from "../../service.js";
import { confirms } from "../../ui/dialogs.js";
import {
  Button,
  Field,
  Form,
  numberOrNull,
  orNull,
  Submit,
  Tick,
  useChoice,
} from "../../ui/forms.js";
import { useJob } from "../../ui/jobs.js";
import { Card, More } from "../../ui/layout.js";
import { Load } from "../../ui/loading.js";
import { count, day } from "../../ui/numbers.js";
import { html } from "../../ui/preact.js";
import { Terms } from "../../ui/terms.js";
import { PRECISIONS } from "../texts/import.js";

const CLASSIFIERS = {
  ridge: [
    "Default",
    "Learns from meaning and words together, in a moment. It needs the fewest labels.",
  ],
  svm: [
    "Support vector machine",
    "Learns from the encoder's vectors alone, as in the published nucleus method.",
  ],
  naive_bayes: ["Naive Bayes", "Counts words. It is a baseline that reviewers know."],
  tuned: [
    "Fine-tuned transformer",
    "The latest one below. It learns nothing from later labels until you fine-tune again.",
  ],
};
const THRESHOLDS = new Map([
  [0.1, "Much more precision"],
  [0.3, "More precision"],
  [1, "Balanced"],
  [3, "More recall"],
  [10, "Much more recall"],
]);
const TRANSFORMERS = [
  "FacebookAI/roberta-base",
  "answerdotai/ModernBERT-base",
  "allenai/longformer-base-4096",
];
const POOLINGS = [
  ["windows", "All of it"],
  ["sentences", "All of it, sentence by sentence"],
  ["truncate", "Only its beginning"],
];

export const Method = ({ path, study, corpus }) => html`
  <${Classifier} path=${path} method=${study.method} />
  <${Tunings} path=${path} />
  <${Encoders} path=${path} corpus=${corpus} />`;

function Classifier({ path, method }) {
  const [classifier, bound] = useChoice(method.classifier);
  const weight = method.recall_weight;
  const thresholds = new Map([
    ...THRESHOLDS,
    [weight, THRESHOLDS.get(weight) ?? `Recall weighs ${weight} times`],
  ]);
  async function save(values) {
    const edges = orNull(values, "edges")
      ?.split(/[\s;]+/)
      .map((edge) => Number(edge.replace(/,$/, "").replace(",", ".")));
    if (edges?.some(Number.isNaN))
      throw new Error("Write the edges as numbers with spaces between them.");
    const recall_weight = Number(values.get("recall_weight"));
    await put(`${path}/method`, {
      classifier,
      recall_weight,
      edges,
      class_weights: values.has("class_weights"),
    });
    return "Saved. Earlier validations keep what they froze.";
  }
  return html`<${Card} title="Classifier" about="The defaults suit most studies. No label is affected by a change.">
    <${Form} action=${save}>
      <${Field} label="Classifier" options=${Object.entries(CLASSIFIERS).map(([key, [name]]) => [key, name])} hint=${CLASSIFIERS[classifier][1]} ...${bound} />
      <${Field} label="Threshold" name="recall_weight" options=${[...thresholds]} initial=${weight} hint="How sure the model must be to say yes." />
      <${Terms} of=${["Precision", "Recall"]} />
      <${More} title="More choices">
        <${Field} label="Edges of the bands of similarity" name="edges" initial=${method.edges?.join(" ")} placeholder="Fitted to each concept" hint="Like 0.4 0.5 0.6 0.7" />
        <${Tick} label="Weigh yes and no equally, in the support vector machine and naive Bayes" name="class_weights" initial=${method.class_weights} />
      <//>
      <p><${Submit}>Save<//></p>
    <//>
  <//>`;
}

function Tunings({ path }) {
  const url = `${path}/tunings`;
  const [follow, shown] = useJob(
    url,
    () => "It is fine-tuned. To use it, choose “Fine-tuned transformer” above.",
  );
  async function tune(values) {
    const numbers = ["epochs", "learning_rate", "batch_size", "most_tokens"].map((name) => [
      name,
      numberOrNull(values, name),
    ]);
    follow(await startJob(url, { model: values.get("model"), ...Object.fromEntries(numbers) }));
  }
  const erase = async (id) =>
    (await confirms("Delete the transformer", "Its disk space is freed. The labels stay.")) &&
    remove(`${url}/${id}`);
  const row = ({ id, request, labels, device, seconds, created_at }) => html`<li key=${id}>
    <div>
      ${request.model}
      <p class="soft said">${day(created_at)} · ${count(labels, "label")} · ${count(Math.ceil(seconds / 60), "minute")} on ${device}</p>
    </div>
    <div class="choices">
      <${Button} kind="plain" action=${(report) => download(`${url}/${id}/model.zip`, "transformer.zip", report)}>Download<//>
      <${Button} kind="plain" action=${() => erase(id)}>Delete<//>
    </div>
  </li>`;
  const kept = (all) =>
    html`<ul class="list" aria-label="Fine-tuned transformers">${all
      .filter((one) => !one.deleted_at)
      .toReversed()
      .map(row)}</ul>`;
  const about =
    "Trains a transformer on your labels. Without a GPU it takes minutes to hours, and with a few hundred labels it is about as good as the default.";
  return html`<${Card} title="Fine-tuning" about=${about}>
    <${Form} action=${tune} deliberate>
      <${Field} label="Transformer" name="model" list="transformers" initial=${TRANSFORMERS[0]} required grow hint="For long texts: ${TRANSFORMERS.slice(1).join(" or ")}." />
      <datalist id="transformers">${TRANSFORMERS.map((name) => html`<option value=${name}></option>`)}</datalist>
      <${More} title="How it is trained">
        <div class="row">
          <${Field} label="Epochs" name="epochs" type="number" min="1" max="100" placeholder="3 to 20" />
          <${Field} label="Learning rate" name="learning_rate" type="number" step="any" initial="0.00003" required />
          <${Field} label="Texts in a step" name="batch_size" type="number" min="1" max="256" initial="16" required />
          <${Field} label="Tokens of a text" name="most_tokens" type="number" min="8" max="16384" placeholder="All it can" />
        </div>
      <//>
      <p><${Submit} kind="">Fine-tune<//></p>
    <//>
    ${shown}
    <${Load} from=${() => list(url)}>${kept}<//>
  <//>`;
}

function Encoders({ path, corpus }) {
  const [follow, shown] = useJob(
    `${path} copy`,
    () => "The copy is ready. Move the study to it below.",
  );
  async function copy(values) {
    const request = { ...Object.fromEntries(values), precision: orNull(values, "precision") };
    follow(await startJob(`/v1/corpora/${corpus.id}/encodings`, request));
  }
  const isCopy = (one) =>
    one.id !== corpus.id &&
    one.lab === corpus.lab &&
    one.documents === corpus.documents &&
    one.embedded === one.documents;
  const move = (values) =>
    put(`${path}/corpus`, Object.fromEntries(values)).then(
      () => "The study has moved, with all its labels.",
    );
  const moving = (corpora) =>
    corpora.some(isCopy) &&
    html`<${Form} action=${move}>
    <div class="row">
      <${Field} label="A copy of these texts" name="corpus_id" options=${corpora.filter(isCopy).map((one) => [one.id, `${one.name} (${one.encoder ?? "own vectors"})`])} />
      <${Submit} kind="">Move the study<//>
    </div>
  <//>`;
  const about = `An encoder turns each text into numbers that stand for its meaning. This study has ${corpus.encoder ?? "vectors of your own"}.`;
  return html`<${Card} title="Another encoder" about=${about}>
    <${Form} action=${copy} deliberate>
      <${Field} label="Encoder" name="encoder" required grow hint="The name of a sentence-transformers model, such as intfloat/e5-base-v2." />
      <div class="row">
        <${Field} label="Of a long text, read" name="pooling" options=${POOLINGS} />
        <${Field} label="Precision of its numbers" name="precision" options=${PRECISIONS} />
        <${Submit} kind="">Prepare a copy<//>
      </div>
    <//>
    ${shown}
    <${Load} from=${() => list("/v1/corpora")}>${moving}<//>
  <//>`;
}
