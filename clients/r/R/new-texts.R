#' Classify new texts
#'
#' By the study's present model. The texts are not added to the corpus.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param texts A character vector.
#' @return A data frame with a row for each text and concept. `index` is the text's place in
#'   `texts`.
#' @export
#' @examples
#' \dontrun{
#' nuc_predict(study, "Oil prices rise again")
#' }
nuc_predict <- function(study, texts) {
  texts <- unname(as_text(texts))
  most <- 1000 # in one call
  parts <- lapply(split(seq_along(texts), (seq_along(texts) - 1) %/% most), function(own) {
    lapply(post_json(study, "/predictions", texts = as.list(texts[own]))$items, function(item) {
      item$index <- own[item$index + 1]
      c(item, list(text = texts[item$index]))
    })
  })
  as_frame(do.call(c, unname(parts)))
}
