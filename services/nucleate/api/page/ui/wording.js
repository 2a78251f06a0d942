// The service's messages name its fields and calls. Here they come to name the page's controls.

const ID_COLUMN = "“Which column identifies a text?”";
const NUMBERED = "“None: number the rows”";
const NO_HEADER = "“The file has no header row”";

const FILES = [
  [/or name its encoding: .*"Unicode text"\./, "or choose its language under “Characters”."],
  ["Leave out `encoding`.", "Choose Unicode under “Characters”."],
  ["Name one of them with sheet.", "Type one of them under “Sheet”."],
  ["Name one with sheet, and its column if it is called otherwise.", "Type one under “Sheet”."],
  ["Set time_zone to the zone", "Under “Time zone”, type the zone"],
  ["Set raw_text=true to keep", "Tick “Keep HTML and other markup” to keep"],
  ["set header=false and give the column's number", `tick ${NO_HEADER}`],
  ["into a new corpus with header=false", `anew, and tick ${NO_HEADER}`],
  ["name another column with text_column", "choose another column for the text"],
  [/with text_column\./, "as the column of the text."],
  [
    "Name a column of unique ids with id_column, or set number_rows=true.",
    `Under ${ID_COLUMN}, choose a column of unique ids, or ${NUMBERED}.`,
  ],
  ["of their own in id_column or number_rows=true", `of their own, or choose ${NUMBERED}`],
  [/with id_column\b(?!\.$)/, `under ${ID_COLUMN}`],
  ["Name their column with vector_column.", "Choose it under “Column of vectors”."],
  [/into a new corpus with encoder "[^"]*"/, "anew, with “Several languages” under “Language”"],
  [
    "name the model that made them as `encoder` when you create the corpus",
    "name their model under “Encoder” when you first import them",
  ],
  ["name their column with coder_column", "choose it under “Column of coders”"],
  [
    "Name one with coder, or give coder_column.",
    "Fill in “Coded by”, or choose a “Column of coders”.",
  ],
  ["name a column of categories with category_column", "choose a “Column of concept names”"],
  ["or name the columns to take with columns", "or untick it under “Columns to take”"],
  [
    "Name the corpus's column with by, and the file's with id_column.",
    "Check “Match the texts by” and “The same in the file”.",
  ],
  ["Set replace=true to recode it", "Tick “Replace values that are there” to recode it"],
  [/with id_column\./, `under ${ID_COLUMN}`],
];

const STUDIES = [
  ["GET /v1/jobs lists them.", "The Overview lists them."],
  ["POST to its /embeddings to finish them", "press “Resume” under Texts to finish them"],
  [/Resume it with POST \S+\./, "Press “Resume” under Texts."],
  [/with POST \S+\/encodings/, "under Method, with “Prepare a copy”"],
  [/Fine-tune with POST \S+,/, "Fine-tune one under Method,"],
  ["classifier is `tuned`", "classifier is “Fine-tuned transformer”"],
  ["`ridge` or `naive_bayes`", "“Default” or “Naive Bayes” under Method"],
  ["Lower the learning_rate.", "Lower the “Learning rate”."],
  ["drawn by `random` or `strata`", "drawn “At random” or “By similarity”"],
  ["Loosen `where` or `edges`, release a batch", "Loosen the filter, give up the rest of a batch"],
  ["A document in `like` has no text.", "That text is empty."],
  ["or set overlap to 0", "or choose “None” under “Coded by two”"],
  ["Make a token for a new one first.", "Invite them under Team first."],
  ["Invite some, or name them in the call.", "Invite some under Team, or tick your own name."],
  ["Give `change` or `add`.", "Change the name or the definition."],
  [
    "Send it with the validation's batch_id, or leave it out.",
    "Leave it to the validation's coders.",
  ],
  ["Send the decision with the batch_id that the queue gives.", "Decide it under Disagreements."],
  ["until `coders` maps that account", "until that account is listed under “Accounts”"],
  ["Give it a platform_id and a model.", "Choose a server and a model in its settings."],
  ["Lower max_characters", "Lower “Longest part”"],
  ["use https, or unencrypted", "use https, or tick “Allow http to another computer”"],
  [/ ?Check the id\.$/, ""],
];

const ESTIMATES = [
  ["Loosen `where` or `imports`.", "Loosen the filter, or tick more files."],
  ["with `imports` or `where`", "under “Cover only some texts”"],
  ["validate with `model_of`", "choose it under “Model” when you validate"],
  ["Give another as `earlier`.", "Choose another under “Compare with”."],
  ["Name them in `concepts`.", "Tick them under “Concepts”."],
  ["that is spread `by` one of the columns", "with one of the columns under “Compare groups by”"],
  ["leave those out with drop_missing", "tick “Leave out texts that lack a value”"],
  ["Leave out `unit`.", "Untick “Sample whole documents”."],
  ["Use the family linear.", "Choose “Linear” under “Kind”."],
  ["The family linear can fit it.", "The “Linear” kind can fit it."],
  [
    "a smaller width, or reopen a batch that was released",
    "a smaller margin, or reopen a batch that was given up",
  ],
  ["holds the units of this corpus", "holds the sentences or paragraphs of these texts"],
  ["Name a column with `by`.", "Choose a column."],
  ["; leave out by", "; choose “No groups”"],
];

export const REWORDINGS = [...FILES, ...STUDIES, ...ESTIMATES];

const GONE = /^There is no (study|corpus) "/;

export const inPageWords = (message) =>
  GONE.test(message)
    ? "This is not there any more. It may have been deleted."
    : REWORDINGS.reduce((words, [from, to]) => words.replace(from, to), message);

// A value that the service refuses is named by the label of its control.
export function withLabels(message, form) {
  const [, faults] = message.match(/^The request is not valid \((.*)\)\./s) ?? [];
  if (!faults) return message;
  return `${faults.replace(/(?<=^|; )([\w.[\]]*): (?:Value error, )?/g, (_, path) => {
    const label = form.elements.namedItem(path.split(".").at(-1))?.labels?.[0].textContent;
    return label ? `“${label}”: ` : "This cannot be done: ";
  })}.`;
}
