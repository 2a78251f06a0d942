#' Plan a validation, or enlarge one
#'
#' `nuc_plan_validation()` gives the widths of the intervals for a `size`, or the size for a
#' `width`, and draws nothing. `nuc_top_up()` draws more texts for a validation: enough for a
#' `width`, or without one from the documents that came later.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param size How many texts.
#' @param width Of the prevalence's interval; 0.01 is one point.
#' @param ... Further fields of the call, such as `by = "year"`.
#' @param validation From [nuc_validate()].
#' @return A data frame with a row for each concept; or the texts to code and give to [nuc_label()].
#' @export
#' @examples
#' \dontrun{
#' nuc_plan_validation(study, width = 0.02)
#' more <- nuc_top_up(study, validation, width = 0.01)
#' }
nuc_plan_validation <- function(study, size = NULL, width = NULL, ...) {
  plan <- post_json(study, "/validation-plans", size = size, width = width, ...)
  as_frame(lapply(plan$items, function(item) {
    c(item["concept"], plan["size"], item[names(item) != "concept"])
  }))
}

#' @rdname nuc_plan_validation
#' @export
nuc_top_up <- function(study, validation, width = NULL) {
  drawn <- post_json(study, paste0("/validations/", validation$id, "/top-ups"), width = width)
  to_code(drawn$items, "batch_id", drawn$id)
}
