#' Import a corpus, or append to one
#'
#' Both return once the documents are embedded.
#'
#' @param documents A data frame or the path of a file, with the columns `text` and, if the
#'   documents have ids, `id`. Other columns are kept as metadata.
#' @param name What the corpus is called.
#' @param encoder A sentence-transformers model; by default one is chosen by language.
#' @param pooling `"windows"`, `"sentences"` or `"truncate"`.
#' @param precision `"int8"`, `"half"` or `"full"`; by default the fastest.
#' @param ... The layout, such as `text_column = "body"` or `encoding = "cp1252"`.
#' @param service From [nuc_connect()].
#' @param corpus From `nuc_import()` or [nuc_corpus()].
#' @return The corpus.
#' @export
#' @examples
#' \dontrun{
#' corpus <- nuc_import(news, "Headlines", text_column = "headline")
#' }
nuc_import <- function(documents, name, ..., encoder = NULL, pooling = NULL,
                       precision = NULL, service = nuc_connect()) {
  made <- post_json(
    service, "/v1/corpora",
    name = name, encoder = encoder, pooling = pooling, precision = precision
  )
  corpus <- new_record(service, made, "corpus")
  withCallingHandlers(nuc_append(corpus, documents, ...), nucleate_error = function(error) {
    # Leave no empty corpus behind.
    if (!get_json(corpus, "")$documents) nuc_call(corpus, "DELETE", name = made$name)
  })
}

#' @rdname nuc_import
#' @export
nuc_append <- function(corpus, documents, ...) {
  new_record(corpus$service, upload(corpus, "/imports", documents, list(...)), "corpus")
}

#' Find corpora and studies again
#'
#' @param name_or_id Of one that exists.
#' @param service From [nuc_connect()].
#' @return A corpus or a study; or a data frame of all.
#' @export
#' @examples
#' \dontrun{
#' study <- nuc_study("Two topics")
#' }
nuc_corpus <- function(name_or_id, service = nuc_connect()) named(service, "corpus", name_or_id)

#' @rdname nuc_corpus
#' @export
nuc_study <- function(name_or_id, service = nuc_connect()) named(service, "study", name_or_id)

#' @rdname nuc_corpus
#' @export
nuc_corpora <- function(service = nuc_connect()) nuc_call(service, "GET", "/v1/corpora")$items

#' @rdname nuc_corpus
#' @export
nuc_studies <- function(service = nuc_connect()) nuc_call(service, "GET", "/v1/studies")$items

#' Get a corpus's documents
#'
#' @param corpus From [nuc_import()] or [nuc_corpus()].
#' @return A data frame of `id`, `text` and the metadata, all as character strings.
#' @export
#' @examples
#' \dontrun{
#' nuc_documents(corpus)
#' }
nuc_documents <- function(corpus) get_table(corpus, "/documents")

plurals <- c(corpus = "corpora", study = "studies")

new_record <- function(service, record, kind, within = paste0("/v1/", plurals[[kind]])) {
  parts <- list(id = record$id, path = paste0(within, "/", record$id), record = record)
  structure(c(parts, list(service = service)), class = paste0("nucleate_", kind))
}

named <- function(service, kind, name_or_id) {
  path <- paste0("/v1/", plurals[[kind]])
  all <- nuc_call(service, "GET", path)$items
  found <- all$id[all$id == name_or_id | all$name == name_or_id]
  if (length(found) != 1) {
    cause <- sprintf('%d %s are called "%s".', length(found), plurals[[kind]], name_or_id)
    fail(cause, sprintf("Give one's id; nuc_%s() lists them.", plurals[[kind]]))
  }
  new_record(service, get_json(service, paste0(path, "/", found)), kind)
}
