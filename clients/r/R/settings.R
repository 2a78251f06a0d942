#' Read and change the codebook
#'
#' Each change makes a new version, and no label is lost.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param history Whether to give every version, or only the latest.
#' @param concept The concept's name.
#' @param definition What it means.
#' @param ... The change: a new `name`, `retired`, or a `definition` with its `meaning`, which is
#'   `"same"`, `"widened"`, `"narrowed"` or `"shifted"`.
#' @param recode How many old negatives to recode for a widened concept; by default 50.
#' @param note Why it changed.
#' @return The codebook as a data frame. `nuc_change_concept()` gives the texts whose labels the
#'   change puts in doubt, to code and give to [nuc_label()].
#' @export
#' @examples
#' \dontrun{
#' again <- nuc_change_concept(study, "Energy", definition = "Oil only.", meaning = "narrowed")
#' }
nuc_codebook <- function(study, history = FALSE) {
  versions <- nuc_call(study, "GET", "/codebooks")$items
  rows <- lapply(if (history) seq_len(nrow(versions)) else nrow(versions), function(k) {
    lapply(versions$concepts[[k]], function(concept) {
      own <- concept[c("name", "definition", "retired")]
      c(list(version = versions$version[k]), own, list(note = versions$note[k]))
    })
  })
  as_frame(do.call(c, rows))
}

#' @rdname nuc_codebook
#' @export
nuc_add_concept <- function(study, concept, definition = "", note = NULL) {
  added <- list(name = concept, definition = definition)
  post_json(study, "/codebooks", add = list(added), note = note)
  invisible(nuc_codebook(study))
}

#' @rdname nuc_codebook
#' @export
nuc_change_concept <- function(study, concept, ..., recode = NULL, note = NULL) {
  change <- given(list(concept = concept, ...))
  made <- post_json(study, "/codebooks", change = list(change), recode = recode, note = note)
  drawn <- if (!is.null(made$job_id)) {
    job <- finish(study$service, get_json(study$service, paste0("/v1/jobs/", made$job_id)))
    get_json(study$service, job$result_url)
  }
  # Without an id, nothing was in doubt.
  to_code(if (!is.null(drawn[["id"]])) drawn$items, "batch_id", drawn[["id"]] %or% "")
}

#' Read and change the team and the method
#'
#' A setting that is not named stays as it is, and `NULL` sets one back to its default.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param ... Of the team: `coders`, `overlap`, `shown`, `context` and `reservation_minutes`. Of the
#'   method: `classifier`, `class_weights`, `edges` and `recall_weight`.
#' @return The settings after the changes, as a list.
#' @export
#' @examples
#' \dontrun{
#' nuc_team(study, coders = c("first", "second"), overlap = 0.2)
#' nuc_method(study, recall_weight = 2)
#' }
nuc_team <- function(study, ...) settings(study, "team", list(...))

#' @rdname nuc_team
#' @export
nuc_method <- function(study, ...) settings(study, "method", list(...))

settings <- function(study, part, changes) {
  current <- get_json(study, "")[[part]]
  if (length(changes)) {
    if (is.null(names(changes)) || !all(nzchar(names(changes)))) {
      fail("A setting has no name.", sprintf("The settings are %s.", toString(names(current))))
    }
    current[names(changes)] <- changes
    current <- parsed(send(study, "PUT", paste0("/", part), body = current))
  }
  lapply(current, unlist)
}
