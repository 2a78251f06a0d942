#' Decide what the coders left in doubt
#'
#' A decision becomes the current label. The coders' answers stay in the log.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param decisions The disputes with a column `answer` (`TRUE`, `FALSE`, 1, 0, `"yes"`, `"no"` or
#'   `"unsure"`) and any `comment`. A row with `NA` stays undecided.
#' @return A data frame with a row for each document and concept in doubt; or how many decisions
#'   were stored, invisibly.
#' @export
#' @examples
#' \dontrun{
#' disputes <- nuc_disputes(study)
#' disputes$answer <- c(TRUE, FALSE, NA)
#' nuc_adjudicate(study, disputes)
#' }
nuc_disputes <- function(study) {
  found <- nuc_call(study, "GET", "/disputes")$items
  found$votes <- vapply(found$votes, function(votes) {
    paste(vapply(votes, vote_in_words, ""), collapse = "; ")
  }, "")
  shown <- c("document_id", "text", "concept", "current", "votes", "batch_id", "validation_id")
  list2DF(sapply(shown, function(name) as.character(found[[name]]), simplify = FALSE))
}

#' @rdname nuc_disputes
#' @export
nuc_adjudicate <- function(study, decisions) {
  for (absent in setdiff(c("document_id", "concept", "answer"), names(decisions))) {
    fail(sprintf("The decisions have no column %s.", absent), "Add it.")
  }
  said <- answers_of(decisions[c("document_id", "answer")], "answer", "document_id")
  cell <- function(name, row) {
    value <- as_text(decisions[[name]][row] %or% NA)
    if (!is.na(value) && nzchar(value)) value
  }
  rows <- which(lengths(said) > 0)
  batches <- vapply(rows, function(row) cell("batch_id", row) %or% "", "")
  stored <- vapply(split(rows, batches), function(own) {
    listed <- lapply(own, function(row) {
      list(
        document_id = as_ids(decisions$document_id[row]), comment = cell("comment", row),
        answers = `names<-`(said[[row]], cell("concept", row))
      )
    })
    batch_id <- cell("batch_id", own[1])
    post_json(study, "/adjudications", decisions = listed, batch_id = batch_id)$stored
  }, 0)
  invisible(sum(stored))
}

#' Withdraw labels
#'
#' What a coder had answered before counts again. The log keeps both.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param ... `import_id`, `batch_id` or the log's `entries`. `coder` and `concept` narrow that, and
#'   `reason` goes in the log.
#' @param document_id For the labels of one document.
#' @return How many labels were withdrawn, invisibly.
#' @export
#' @examples
#' \dontrun{
#' nuc_withdraw(study, import_id = imported$id, reason = "The wrong file.")
#' }
nuc_withdraw <- function(study, ..., document_id = NULL) {
  id <- if (!is.null(document_id)) as_ids(document_id)
  invisible(post_json(study, "/withdrawals", document_id = id, ...)$stored)
}

#' Manage a study's coders
#'
#' `nuc_exclude()` stops counting a coder's answers, and `nuc_include()` counts them again.
#' `nuc_reassign()` hands their waiting items to another coder.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param coder The name, as in the label log.
#' @param since A day or a time from which the answers do not count; by default all.
#' @param reason It goes in the log.
#' @param to Another coder; by default whoever asks next.
#' @param batch_id For the items of one batch.
#' @return A data frame of the coders; or how many items went back to the queue, invisibly.
#' @export
#' @examples
#' \dontrun{
#' nuc_exclude(study, "second", since = as.Date("2025-03-01"))
#' }
nuc_coders <- function(study) nuc_call(study, "GET", "/coders")$items

#' @rdname nuc_coders
#' @export
nuc_exclude <- function(study, coder, since = NULL, reason = NULL) {
  if (inherits(since, "POSIXt")) since <- format(as.POSIXct(since), "%FT%TZ", tz = "UTC")
  requeued(study, "/exclusions", coder = coder, since = since, reason = reason)
}

#' @rdname nuc_coders
#' @export
nuc_include <- function(study, coder, reason = NULL) {
  requeued(study, "/exclusions", coder = coder, excluded = FALSE, reason = reason)
}

#' @rdname nuc_coders
#' @export
nuc_reassign <- function(study, coder, to = NULL, batch_id = NULL) {
  requeued(study, "/reassignments", coder = coder, to = to, batch_id = batch_id)
}

requeued <- function(study, path, ...) invisible(post_json(study, path, ...)$requeued)

vote_in_words <- function(vote) {
  paste0(vote$coder, ": ", vote$answer, if (length(vote$comment)) sprintf(" (%s)", vote$comment))
}
