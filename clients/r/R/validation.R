#' Validate a study
#'
#' `nuc_validate()` freezes the model and draws a sample. Code its `items`, and give them to
#' [nuc_label()]. `nuc_validation()` finds one again.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param size How many texts.
#' @param ... Further fields of the call, such as `by = "year"`.
#' @param number Which one, from 1; by default the latest.
#' @return A validation, whose `items` is a data frame.
#' @export
#' @examples
#' \dontrun{
#' validation <- nuc_validate(study, 600, by = "date", period = "year")
#' }
nuc_validate <- function(study, size, ...) {
  new_validation(study, post_json(study, "/validations", size = size, ...))
}

#' @rdname nuc_validate
#' @export
nuc_validation <- function(study, number = NULL) {
  ids <- nuc_call(study, "GET", "/validations")$items$id
  id <- ids[number %or% length(ids)]
  if (!length(id) || is.na(id)) {
    fail(sprintf("The study has %d validations.", length(ids)), "Make one with nuc_validate().")
  }
  new_validation(study, get_json(study, paste0("/validations/", id)))
}

#' Get a validation's estimates
#'
#' `nuc_estimates()` gives prevalence, precision, recall and F1, and `nuc_prevalence_by()` the
#' prevalence in each group, all with 95% intervals. `plot()` draws the latter.
#' `nuc_analysis_table()` has a row for each document, with its label, weight and metadata.
#'
#' @param validation From [nuc_validate()].
#' @param by A metadata column; by default the validation's.
#' @param concept A concept's name.
#' @param ... The rest of the query, such as `period` or `reference`.
#' @return A data frame.
#' @export
#' @examples
#' \dontrun{
#' plot(nuc_prevalence_by(validation, "year"))
#' }
nuc_estimates <- function(validation, ...) {
  rows <- lapply(with_notes(validation, "/estimates", ...), function(item) {
    lapply(c("prevalence", "precision", "recall", "f1"), function(measure) {
      c(item["concept"], list(measure = measure), item[[measure]], item["judgement"])
    })
  })
  as_frame(do.call(c, rows))
}

#' @rdname nuc_estimates
#' @export
nuc_prevalence_by <- function(validation, by = NULL, ...) {
  groups <- as_frame(with_notes(validation, "/groups", by = by, ...))
  structure(groups, class = c("nucleate_groups", class(groups)))
}

#' @rdname nuc_estimates
#' @export
nuc_analysis_table <- function(validation, concept) {
  get_table(validation, "/documents", concept = concept)
}

new_validation <- function(study, record) {
  validation <- new_record(study$service, record, "validation", paste0(study$path, "/validations"))
  validation$items <- to_code(record$items, "batch_id", record$batch_id)
  validation
}

with_notes <- function(validation, path, ...) warned(get_json(validation, path, ...))$items

warned <- function(answer) {
  for (note in answer$notes) warning(note, call. = FALSE)
  answer
}
