#' Issue and revoke tokens
#'
#' A lead manages the coders of their own lab, and an administrator everyone.
#'
#' @param name Whose token it is.
#' @param role `"coder"`, `"lead"` or `"administrator"`.
#' @param lab By default the caller's.
#' @param id As `nuc_tokens()` lists it.
#' @param service From [nuc_connect()].
#' @return The secret, which is shown only this once; or a data frame of the tokens, without theirs.
#' @export
#' @examples
#' \dontrun{
#' nuc_create_token("first")
#' }
nuc_create_token <- function(name, role = "coder", lab = NULL, service = nuc_connect()) {
  made <- post_json(service, "/v1/tokens", name = name, role = role, lab = lab)
  if (is.null(made[["token"]])) {
    nuc_revoke_token(made$id, service)
    fail("The token was lost on its way, and revoked.", "Ask again.")
  }
  made$token
}

#' @rdname nuc_create_token
#' @export
nuc_tokens <- function(service = nuc_connect()) nuc_call(service, "GET", "/v1/tokens")$items

#' @rdname nuc_create_token
#' @export
nuc_revoke_token <- function(id, service = nuc_connect()) {
  if (length(id) != 1) fail("That is not one token's id.", "nuc_tokens() lists them.")
  send(service, "DELETE", paste0("/v1/tokens/", id))
  invisible(NULL)
}

#' Delete a study or a corpus
#'
#' This is for good. A study goes with every label, and a corpus only once no study uses it.
#'
#' @param what A study or a corpus.
#' @param name Its name, against a slip.
#' @return Nothing, once it is erased.
#' @export
#' @examples
#' \dontrun{
#' nuc_delete(study, "Two topics")
#' }
nuc_delete <- function(what, name) {
  if (!inherits(what, c("nucleate_study", "nucleate_corpus"))) {
    fail("That is neither a study nor a corpus.", "Get one with nuc_study() or nuc_corpus().")
  }
  send(what, "DELETE", "", query = list(name = name))
  invisible(NULL)
}
