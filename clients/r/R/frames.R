# Data frames and R's values, to and from what the service takes.

# Fields that are lists in the API, even with one element.
list_fields <- c(
  "like", "concepts", "coders", "strategies", "shown", "leads", "entries", "edges", "examples",
  "covariates", "categorical", "pool", "interactions", "imports"
)

to_json <- function(body) {
  if (!length(body <- given(body))) {
    return("{}")
  }
  as.character(jsonlite::toJSON(as_lists(body),
    auto_unbox = TRUE, null = "null", na = "null", digits = NA
  ))
}

as_lists <- function(value) {
  if (is.atomic(value) && any(names(value) %in% c("min", "max"))) value <- as.list(value)
  if (!is.list(value) || is.data.frame(value)) {
    return(if (is.character(value)) enc2utf8(value) else value)
  }
  for (k in which(names(value) %in% list_fields & !vapply(value, is.null, NA))) {
    if (is.atomic(value[[k]])) value[[k]] <- as.list(value[[k]])
  }
  value[] <- lapply(value, as_lists)
  value
}

# A number is written in full, and not as 1e+05.
as_text <- function(values) {
  if (is.logical(values)) {
    return(tolower(values))
  }
  if (!is.double(values) || is.object(values)) {
    return(enc2utf8(as.character(values)))
  }
  ifelse(is.na(values), NA_character_, trimws(formatC(values, digits = 15, format = "fg")))
}

as_ids <- function(values) {
  is_rounded <- is.double(values) && !is.object(values) && any(abs(values) >= 1e15, na.rm = TRUE)
  if (anyNA(values) || is_rounded) {
    fail("An id is missing or has lost digits.", "Keep ids as character strings.")
  }
  as_text(values)
}

write_frame <- function(frame, file) {
  columns <- lapply(frame, function(column) {
    if (is.matrix(column)) {
      return(do.call(paste, as.data.frame(column)))
    }
    if (is.list(column)) {
      return(vapply(column, function(cell) as.character(jsonlite::toJSON(cell, digits = NA)), ""))
    }
    if (is.object(column) || is.character(column)) as_text(column) else column
  })
  nanoparquet::write_parquet(list2DF(columns), file, encoding = "PLAIN")
}

upload <- function(on, path, content, layout) {
  file <- content
  if (is.data.frame(content)) {
    file <- tempfile(fileext = ".parquet")
    on.exit(unlink(file))
    write_frame(content, file)
  } else if (!is.character(file) || length(file) != 1 || !file.exists(file)) {
    fail("That is neither a data frame nor a file.", "Check the path.")
  }
  layout <- lapply(given(layout), as_text)
  fields <- as.list(unlist(layout, use.names = FALSE))
  names(fields) <- rep(names(layout), lengths(layout))
  name <- if (is.data.frame(content)) "data-frame.parquet" else basename(file)
  parsed(send(on, "POST", path, form = c(list(file = curl::form_file(file, name = name)), fields)))
}

get_table <- function(on, path, ...) {
  file <- tempfile(fileext = ".parquet")
  on.exit(unlink(file))
  save_answer(on, path, file, format = "parquet", ...)
  as.data.frame(nanoparquet::read_parquet(file))
}

save_answer <- function(on, path, file, ...) {
  content <- httr2::resp_body_raw(send(on, "GET", path, query = list(...)))
  writeBin(content, file)
  invisible(file)
}

# A nested field becomes a column of its own, like alpha_lower. A list stays a list column.
as_frame <- function(records) {
  rows <- lapply(records, flat)
  columns <- sapply(unique(unlist(lapply(rows, names))), simplify = FALSE, function(name) {
    cells <- lapply(rows, function(row) row[[name]] %or% NA)
    if (any(vapply(cells, is.list, NA))) cells else unlist(cells)
  })
  list2DF(columns)
}

flat <- function(record, prefix = NULL) {
  parts <- lapply(names(record), function(name) {
    value <- record[[name]]
    whole <- paste(c(prefix, if (name != "estimate" || !length(prefix)) name), collapse = "_")
    is_nested <- is.list(value) && length(names(value))
    if (is_nested) flat(value, whole) else `names<-`(list(value), whole)
  })
  do.call(c, parts)
}

# The link goes with each row, so that answers find their batch after any join or file.
to_code <- function(items, link, id) {
  field <- function(name) vapply(items, function(item) item[[name]], "")
  frame <- data.frame(document_id = field("document_id"), text = field("text"))
  frame[[link]] <- rep(id, nrow(frame))
  frame
}

# For each column, which concept it is, if any.
concept_columns <- function(columns, concepts) {
  # R turns "Civil rights" into Civil.rights unless told not to.
  key <- function(names) tolower(gsub("[ ._]+", ".", make.names(trimws(names))))
  found <- vapply(columns, USE.NAMES = FALSE, FUN.VALUE = 0L, function(column) {
    like <- which(if (column %in% concepts) concepts == column else key(concepts) == key(column))
    if (length(like) > 1) {
      cause <- sprintf("The column %s could be any of %s.", column, toString(concepts[like]))
      fail(cause, "Name it exactly; read.csv() needs check.names = FALSE for that.")
    }
    if (column == "text") NA_integer_ else like[1]
  })
  for (twice in found[duplicated(found, NA)]) {
    fail(sprintf("Several columns are named like %s.", concepts[twice]), "Keep one.")
  }
  for (absent in concepts[!seq_along(concepts) %in% found]) {
    others <- setdiff(columns[is.na(found)], c("text", "coder", "comment", "seconds"))
    for (near in others[utils::adist(key(absent), key(others)) <= nchar(absent) / 5]) {
      fail(sprintf("The column %s is no concept, but is close to %s.", near, absent), "Rename it.")
    }
  }
  found
}

# For each row its answers. NA is not asked, and never no.
answers_of <- function(frame, concepts, needed) {
  found <- concept_columns(names(frame), concepts)
  if (all(is.na(found)) || !needed %in% names(frame)) {
    fail(
      sprintf("Give the column %s and a column for a concept (%s).", needed, toString(concepts)),
      sprintf("The columns are %s.", toString(names(frame)))
    )
  }
  spellings <- c(
    true = "yes", `1` = "yes", yes = "yes", false = "no", `0` = "no", no = "no",
    unsure = "unsure", skipped = "skipped"
  )
  said <- lapply(which(!is.na(found)), function(k) {
    cells <- tolower(trimws(as_text(frame[[k]])))
    for (row in which(!is.na(cells) & cells != "" & !cells %in% names(spellings))) {
      cause <- sprintf('Row %d has "%s" for %s.', row, cells[row], names(frame)[k])
      fail(cause, "Give TRUE, FALSE, 1, 0, yes, no, unsure or skipped.")
    }
    unname(spellings[cells])
  })
  names(said) <- concepts[found[!is.na(found)]]
  lapply(seq_len(nrow(frame)), function(row) Filter(Negate(is.na), lapply(said, `[`, row)))
}
