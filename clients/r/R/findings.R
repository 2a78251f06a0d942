#' Regressions that are corrected for the model's errors
#'
#' The concept is the outcome or a predictor, and the other variables are metadata. The result works
#' with `coef()`, `confint()`, `vcov()`, `nobs()` and `broom::tidy()`.
#'
#' @param validation From [nuc_validate()].
#' @param formula Like `Housing ~ outlet * year`, with `+`, `:`, `*` and `factor()`.
#' @param family `"logit"` or `"linear"`.
#' @param ... Further fields of the call, such as `cluster`, `references = list(outlet = "BBC")`, or
#'   `keep = "Table 2"` for the report.
#' @param pool A list of validations of other documents, to include.
#' @return A regression.
#' @export
#' @examples
#' \dontrun{
#' confint(nuc_regress(validation, Housing ~ outlet + year))
#' }
nuc_regress <- function(validation, formula, family = "logit", ..., pool = NULL) {
  text <- if (is.character(formula)) formula else deparse1(formula, backtick = TRUE)
  answer <- analyse(validation, "/regressions", pool, formula = text, family = family, ...)
  table <- as_frame(answer$items)
  covariance <- matrix(unlist(answer$covariance), nrow(table))
  dimnames(covariance) <- list(table$term, table$term)
  structure(
    list(
      coefficients = stats::setNames(table$estimate, table$term),
      covariance = covariance, table = table, record = answer
    ),
    chart = answer$chart, class = "nucleate_regression"
  )
}

#' @exportS3Method stats::vcov
vcov.nucleate_regression <- function(object, ...) object$covariance

#' @exportS3Method stats::nobs
nobs.nucleate_regression <- function(object, ...) object$record$documents

# nolint start: object_name_linter. These are broom's names.
#' @exportS3Method generics::tidy
tidy.nucleate_regression <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  tidied <- data.frame(
    term = x$table$term, estimate = x$table$estimate, std.error = x$table$std_error,
    statistic = x$table$estimate / x$table$std_error, p.value = x$table$p_value
  )
  if (conf.int) tidied[c("conf.low", "conf.high")] <- stats::confint(x, level = conf.level)
  tidied
}
# nolint end

#' @export
print.nucleate_regression <- function(x, ...) {
  about <- x$record
  cat(sprintf(
    "A corrected %s regression of %s: %d %ss, %d coded, %d yes\n",
    about$family, about$outcome, about$documents, about$unit, about$coded, about$yeses
  ))
  shown <- c("term", "estimate", "std_error", "lower", "upper", "p_value")
  print(x$table[shown], digits = 3, row.names = FALSE)
  invisible(x)
}

#' Two-way tables, trends, overlaps and comparisons
#'
#' Every estimate has its 95% interval. `nuc_table()` gives prevalence by two columns, and
#' `nuc_trend()` over time, with the linear change in a year as `attr(, "slopes")`. `nuc_overlaps()`
#' says how often two concepts occur together, and `nuc_compare()` whether prevalence and accuracy
#' have moved. `nuc_chart()` saves the chart of any of these, or of a regression.
#'
#' In a study of sentences, `nuc_document_predictions()` gives a prediction for each document.
#'
#' @inheritParams nuc_regress
#' @param rows,columns,time Metadata columns.
#' @param earlier An earlier validation.
#' @param ... Further fields of the call, such as `by`, `period`, `concepts` or `keep`.
#' @param x A result of one of these.
#' @param file Where to write the SVG.
#' @return A data frame; for `nuc_chart()`, the file.
#' @export
#' @examples
#' \dontrun{
#' nuc_chart(nuc_trend(validation, "date", by = "outlet"), "trend.svg")
#' }
nuc_table <- function(validation, rows, columns, ..., pool = NULL) {
  charted(analyse(validation, "/tables", pool, rows = rows, columns = columns, ...))
}

#' @rdname nuc_table
#' @export
nuc_trend <- function(validation, time, ..., pool = NULL) {
  answer <- analyse(validation, "/trends", pool, time = time, ...)
  structure(charted(answer), slopes = as_frame(answer$slopes))
}

#' @rdname nuc_table
#' @export
nuc_overlaps <- function(validation, ..., pool = NULL) {
  charted(analyse(validation, "/overlaps", pool, ...))
}

#' @rdname nuc_table
#' @export
nuc_compare <- function(validation, earlier, ...) {
  charted(analyse(validation, "/comparisons", NULL, earlier = earlier$record$id, ...))
}

#' @rdname nuc_table
#' @export
nuc_chart <- function(x, file) {
  writeBin(charToRaw(enc2utf8(attr(x, "chart"))), file)
  invisible(file)
}

#' @rdname nuc_table
#' @export
nuc_document_predictions <- function(validation) get_table(validation, "/document-predictions")

analyse <- function(.validation, .path, .pool, ...) {
  if (inherits(.pool, "nucleate_validation")) .pool <- list(.pool)
  ids <- if (length(.pool)) lapply(unname(.pool), function(one) one$record$id)
  warned(parsed(send(.validation, "POST", .path, body = list(chart = TRUE, pool = ids, ...))))
}

charted <- function(answer) structure(as_frame(answer$items), chart = answer$chart)
