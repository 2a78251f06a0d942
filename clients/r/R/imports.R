#' Add or recode metadata
#'
#' Joins the columns of a table to a corpus's documents. Its sentences or paragraphs get them too,
#' as do documents that are appended later. Earlier validations keep the groups that they were
#' drawn by. Keys and documents that found no match come as warnings.
#'
#' @param corpus From [nuc_import()] or [nuc_corpus()].
#' @param metadata A data frame or the path of a file.
#' @param by The corpus's column to join by.
#' @param ... `replace = TRUE` lets values change, `columns` picks some, `id_column` names the
#'   table's keys if it does not call them like `by`, and `preview = TRUE` stores nothing.
#' @return The import, a list whose `effect` counts the matches and changes; or a data frame of all.
#' @export
#' @examples
#' \dontrun{
#' nuc_add_metadata(corpus, data.frame(outlet = "Post", leaning = "left"), by = "outlet")
#' }
nuc_add_metadata <- function(corpus, metadata, by = "id", ...) {
  imported(upload(corpus, "/metadata-imports", metadata, list(by = by, ...)), "columns")
}

#' @rdname nuc_add_metadata
#' @export
nuc_metadata_imports <- function(corpus) nuc_call(corpus, "GET", "/metadata-imports")$items

#' Import earlier labels
#'
#' All of the answers are stored, or none. [nuc_withdraw()] undoes an import by its `id`.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param labels A data frame or the path of a file, with `document_id` or `id`. It has a column for
#'   each concept, or the columns `concept` and `answer`, or a `category_column`.
#' @param coder Whose labels they are, where no column says.
#' @param ... `preview = TRUE` stores nothing, and `outside_examples = TRUE` also takes texts that
#'   are not in the corpus. Others are `source`, `coder_column`, `text_column` and the layout.
#' @return The import, a list with its `id` and its `effect`; or a data frame of all imports, or of
#'   the texts from outside the corpus.
#' @export
#' @examples
#' \dontrun{
#' nuc_import_labels(study, "pilot.xlsx", coder = "pilot", preview = TRUE)$effect
#' }
nuc_import_labels <- function(study, labels, coder = NULL, ...) {
  if (is.data.frame(labels)) {
    # Undo what R does to a name like "Civil rights".
    concepts <- concepts_of(study)
    found <- match(names(labels), make.names(concepts))
    is_renamed <- !is.na(found) & !names(labels) %in% concepts
    names(labels)[is_renamed] <- concepts[found[is_renamed]]
  }
  imported(upload(study, "/label-imports", labels, list(coder = coder, ...)), "changes")
}

#' @rdname nuc_import_labels
#' @export
nuc_label_imports <- function(study) nuc_call(study, "GET", "/label-imports")$items

#' @rdname nuc_import_labels
#' @export
nuc_examples <- function(study) get_table(study, "/examples")

#' Split a corpus into sentences or paragraphs
#'
#' @param corpus From [nuc_import()] or [nuc_corpus()].
#' @param unit `"sentence"` or `"paragraph"`.
#' @return A new corpus. Each unit has its document's metadata, and its id as `parent_id`.
#' @export
#' @examples
#' \dontrun{
#' sentences <- nuc_split(corpus, "sentence")
#' }
nuc_split <- function(corpus, unit) {
  new_record(corpus$service, post_json(corpus, "/units", unit = unit), "corpus")
}

imported <- function(answer, table) {
  warned(answer$effect)
  answer$effect[[table]] <- as_frame(answer$effect[[table]])
  answer
}
