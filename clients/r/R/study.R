#' Make a study
#'
#' @param corpus From [nuc_import()] or [nuc_corpus()].
#' @param name What the study is called.
#' @param concepts Definitions named by their concepts, or only the concepts' names.
#' @param exclusive Whether one yes means no for the other concepts.
#' @param seed Makes the batches repeatable.
#' @param ... Further fields of the call: `team` and `method`.
#' @return The study.
#' @export
#' @examples
#' \dontrun{
#' study <- nuc_create_study(corpus, "Energy", c(Energy = "Oil, gas and power."))
#' }
nuc_create_study <- function(corpus, name, concepts, exclusive = FALSE, seed = NULL, ...) {
  labels <- names(concepts) %or% rep("", length(concepts))
  defined <- unname(Map(labels, concepts, f = function(label, words) {
    if (nzchar(label)) list(name = label, definition = words) else list(name = words)
  }))
  made <- post_json(corpus$service, "/v1/studies",
    name = name, corpus_id = corpus$id, concepts = defined, exclusive = exclusive, seed = seed, ...
  )
  new_record(corpus$service, made, "study")
}

#' Get texts to code
#'
#' `nuc_search()` finds the nucleus, and `nuc_draw()` the next batch. Add a column of answers for
#' each concept, and give the data frame to [nuc_label()].
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param keywords Such as `"immigra* OR refugee*"`.
#' @param size How many texts.
#' @param strategy `"auto"`, `"strata"`, `"margin"`, `"diverse"`, `"clusters"`, `"find"`,
#'   `"random"` or `"review"`.
#' @param ... Further fields of the call, such as `meaning`, `concept`, `size` or `where`.
#' @return A data frame of `document_id`, `text`, and `search_id` or `batch_id`.
#' @export
#' @examples
#' \dontrun{
#' hits <- nuc_search(study, meaning = "the price of oil", concept = "Energy")
#' batch <- nuc_draw(study, 40, where = list(year = list(min = 2000)))
#' }
nuc_search <- function(study, keywords = NULL, ...) {
  found <- post_json(study, "/searches", keywords = keywords, ...)
  to_code(found$items, "search_id", found$id)
}

#' @rdname nuc_search
#' @export
nuc_draw <- function(study, size, strategy = "auto", ...) {
  drawn <- post_json(study, "/batches", size = size, strategy = strategy, ...)
  to_code(drawn$items, "batch_id", drawn$id)
}

#' Store answers
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param answers A data frame with `document_id`, any `batch_id` or `search_id`, and a column for
#'   each concept: `TRUE`, `FALSE`, 1, 0, `"yes"`, `"no"`, `"unsure"` or `"skipped"`. `NA` is not
#'   asked. It may have `coder`, `comment` and `seconds`.
#' @param coder Whose answers they are, where no column says; by default the token's owner's.
#' @param examples The same for texts from outside the corpus, with `text` for `document_id`.
#' @return How many answers were stored, invisibly.
#' @export
#' @examples
#' \dontrun{
#' batch$Energy <- c(TRUE, FALSE, NA)
#' nuc_label(study, batch, coder = "first")
#' }
nuc_label <- function(study, answers, coder = NULL) {
  said <- answers_of(answers, concepts_of(study), "document_id")
  column <- function(name) {
    cells <- as_text(answers[[name]] %or% rep(NA, nrow(answers)))
    lapply(cells, function(cell) if (!is.na(cell) && nzchar(cell)) cell)
  }
  about <- sapply(c("coder", "comment", "seconds", "batch_id", "search_id"), column, simplify = FALSE)
  rows <- which(lengths(said) > 0)
  stored <- vapply(split(rows, paste(about$batch_id, about$search_id)[rows]), function(own) {
    labels <- unname(Map(own, as_ids(answers$document_id[own]), f = function(row, id) {
      list(
        document_id = id, answers = said[[row]], coder = about$coder[[row]] %or% coder,
        comment = about$comment[[row]], seconds = about$seconds[[row]]
      )
    }))
    post_json(study, "/labels",
      labels = labels, batch_id = about$batch_id[[own[1]]], search_id = about$search_id[[own[1]]]
    )$stored
  }, 0)
  invisible(sum(stored))
}

#' @rdname nuc_label
#' @export
nuc_add_examples <- function(study, examples) {
  said <- answers_of(examples, concepts_of(study), "text")
  listed <- lapply(which(lengths(said) > 0), function(row) {
    list(text = as_text(examples$text[row]), answers = said[[row]])
  })
  invisible(post_json(study, "/examples", examples = listed)$stored)
}

#' Code in Excel
#'
#' `nuc_write_sheets()` shares the waiting texts among the coders, in a workbook each. It never
#' overwrites a file. `nuc_read_sheet()` stores the answers of one that has come back.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param folder Where the workbooks go.
#' @param coders Their names; by default the study's team.
#' @param file A returned workbook, or a CSV file saved from it.
#' @param ... Further fields of the call.
#' @return The workbooks' paths; or a list that counts the answers, with notes.
#' @export
#' @examples
#' \dontrun{
#' nuc_write_sheets(study, "round-1", c("first", "second"))
#' nuc_read_sheet(study, "returned/first.xlsx")
#' }
nuc_write_sheets <- function(study, folder, coders = NULL, ...) {
  zip <- tempfile(fileext = ".zip")
  on.exit(unlink(zip))
  writeBin(post_json(study, "/sheets", coders = coders, ...), zip)
  paths <- file.path(folder, utils::unzip(zip, list = TRUE)$Name)
  if (any(file.exists(paths))) {
    fail(sprintf("There is %s already.", toString(paths[file.exists(paths)])), "Use a new folder.")
  }
  utils::unzip(zip, exdir = folder)
}

#' @rdname nuc_write_sheets
#' @export
nuc_read_sheet <- function(study, file, ...) upload(study, "/returns", file, list(...))

#' Get a study's tables
#'
#' The current labels, every entry of the label log, the coders' agreement, and the model's
#' predictions with a row for each document and concept, or for each document. A count of the
#' predictions is not a prevalence: [nuc_validate()] gives that.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param ... `validation_id` or `batch_id`, for the agreement on those documents.
#' @return A data frame.
#' @export
#' @examples
#' \dontrun{
#' nuc_predictions(study)
#' }
nuc_labels <- function(study) get_table(study, "/labels")

#' @rdname nuc_labels
#' @export
nuc_label_log <- function(study) get_table(study, "/label-log")

#' @rdname nuc_labels
#' @export
nuc_agreement <- function(study, ...) {
  answer <- get_json(study, "/agreement", ...)
  as_frame(lapply(answer$items, function(item) c(item[names(item) != "coders"], answer["sample"])))
}

#' @rdname nuc_labels
#' @export
nuc_predictions <- function(study) get_table(study, "/predictions")

#' @rdname nuc_labels
#' @export
nuc_classified <- function(study) get_table(study, "/classified")

#' Save the report or the replication archive
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @param file Where it goes. The report is HTML, or Markdown if the name ends in `.md`.
#' @param texts Whether the archive has the documents' texts.
#' @return The path, invisibly.
#' @export
#' @examples
#' \dontrun{
#' nuc_report(study, "report.html")
#' }
nuc_report <- function(study, file) {
  save_answer(study, if (endsWith(tolower(file), ".md")) "/report.md" else "/report.html", file)
}

#' @rdname nuc_report
#' @export
nuc_archive <- function(study, file, texts = FALSE) {
  save_answer(study, "/archive.zip", file, texts = texts)
}

concepts_of <- function(study) {
  vapply(get_json(study, "/codebook")$concepts, function(concept) concept$name, "")
}
