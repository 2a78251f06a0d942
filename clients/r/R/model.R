#' Save a model, or classify new texts with it
#'
#' `nuc_save_model()` writes a zip of safetensors and JSON for the command `nucleate predict`. It
#' holds words of the corpus and the vectors of some documents, and no machine's answers.
#' `nuc_predict()` classifies texts without adding them to the corpus.
#'
#' @param on A study, for its present model; or a validation, for the model that it froze.
#' @param file Where the zip goes.
#' @param texts A character vector.
#' @return The path, invisibly; or a data frame with a row for each text and concept, whose `index`
#'   is the position in `texts`.
#' @export
#' @examples
#' \dontrun{
#' nuc_save_model(validation, "model.zip")
#' nuc_predict(validation, c("Rents rise again", "A quiet day"))
#' }
nuc_save_model <- function(on, file) save_answer(on, "/model.zip", file)

#' @rdname nuc_save_model
#' @export
nuc_predict <- function(on, texts) {
  if (is.factor(texts)) texts <- as.character(texts)
  if (!is.character(texts) || anyNA(texts)) {
    fail("The texts must be a character vector without NA.", "Give one column of a data frame.")
  }
  parts <- split(seq_along(texts), (seq_along(texts) - 1) %/% 1000)
  rows <- lapply(unname(parts), function(places) {
    answer <- post_json(on, "/predictions", texts = as.list(unname(texts[places])))
    lapply(answer$items, function(item) replace(item, "index", places[item$index + 1]))
  })
  as_frame(do.call(c, rows))
}

#' See what a model has learnt
#'
#' `nuc_words()` gives the words that weigh most for a concept and against it. `nuc_explain()` gives
#' a document's most telling sentence and the nearest labelled examples. `nuc_themes()` clusters the
#' documents that are predicted to have the concept. A count of those is not a prevalence.
#'
#' @param on A study, for its present model; or a validation, for the model that it froze.
#' @param concept A concept's name.
#' @param document_id One document's id.
#' @param size How many words on each side, examples of each label, or themes at most.
#' @return A data frame; that of `nuc_themes()` has a row for each typical document of each theme.
#'   `nuc_explain()` gives a list of `probability`, `predicted`, `sentence` and `examples`.
#' @export
#' @examples
#' \dontrun{
#' nuc_words(study, "Housing")
#' nuc_explain(study, "Housing", "17")$examples
#' nuc_themes(study, "Housing", size = 4)
#' }
nuc_words <- function(on, concept, size = NULL) {
  as_frame(post_json(on, "/model/words", concept = concept, size = size)$items)
}

#' @rdname nuc_words
#' @export
nuc_explain <- function(on, concept, document_id, size = NULL) {
  answer <- warned(post_json(on, "/model/explanations",
    concept = concept, document_id = as_ids(document_id), size = size
  ))
  list(
    probability = answer$probability, predicted = answer$predicted,
    sentence = answer$sentence %or% NA_character_, examples = as_frame(answer$examples)
  )
}

#' @rdname nuc_words
#' @export
nuc_themes <- function(on, concept, size = NULL) {
  themes <- post_json(on, "/model/themes", concept = concept, size = size)$items
  rows <- lapply(themes, function(theme) {
    about <- c(theme[c("theme", "predicted")], words = toString(unlist(theme$words)))
    lapply(theme$typical, function(one) c(about, one[c("document_id", "text")]))
  })
  as_frame(do.call(c, rows))
}
