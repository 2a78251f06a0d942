#' See how the training is going
#'
#' `print()` gives each concept's advice. `plot()` draws the positives found, the centroid's
#' movement, and the share coded yes in each band of the latest `"strata"` batch.
#'
#' @param study From [nuc_create_study()] or [nuc_study()].
#' @return A list with an element for each concept.
#' @export
#' @examples
#' \dontrun{
#' plot(nuc_diagnostics(study))
#' }
nuc_diagnostics <- function(study) {
  items <- get_json(study, "/diagnostics")$items
  names(items) <- vapply(items, function(item) item$concept, "")
  structure(items, class = "nucleate_diagnostics")
}

#' @export
print.nucleate_diagnostics <- function(x, ...) {
  for (item in x) {
    cat(sprintf("%s: %s\n", item$concept, item$advice$verdict))
    writeLines(strwrap(c(unlist(item$advice$reasons), item$reading$words), indent = 2, exdent = 4))
  }
  invisible(x)
}

#' @export
plot.nucleate_diagnostics <- function(x, ...) {
  before <- graphics::par(mfrow = c(min(3, length(x)), 3))
  on.exit(graphics::par(before))
  for (item in Filter(function(item) length(item$rounds), x)) {
    rounds <- as_frame(item$rounds)
    by_round <- function(values, ...) {
      limits <- range(0, values, na.rm = TRUE)
      plot(rounds$labels, values, type = "o", xlab = "Texts labelled", ylim = limits, ...)
    }
    by_round(rounds$positives, ylab = "Positives found", main = item$concept)
    by_round(as.numeric(rounds$movement), ylab = "Centroid movement")
    bands <- as_frame(item$bands)
    if (nrow(bands)) {
      bands <- bands[bands$batch == max(bands$batch), ]
      intervals(sprintf("%.2f", bands$lower), bands, "share",
        xlab = "Least similarity of the band", ylab = "Share coded yes"
      )
    } else {
      graphics::plot.new()
      graphics::title(sub = "No strata batch is coded yet")
    }
  }
  invisible(x)
}

#' @export
plot.nucleate_groups <- function(x, ...) {
  before <- graphics::par(mfrow = c(min(3, length(unique(x$concept))), 1))
  on.exit(graphics::par(before))
  for (own in split(x, x$concept)) {
    intervals(own$group, own, "prevalence", xlab = "", ylab = "Prevalence", main = own$concept[1])
  }
  invisible(x)
}

intervals <- function(names, frame, column, ...) {
  places <- seq_along(names)
  upper <- frame[[paste0(column, "_upper")]]
  plot(places, frame[[column]], pch = 19, xaxt = "n", ylim = c(0, max(upper)), ...)
  graphics::segments(places, frame[[paste0(column, "_lower")]], places, upper)
  graphics::axis(1, places, names)
}

#' @export
print.nucleate_service <- function(x, ...) show_line(x, "<Nucleate at %s>", x$url)

#' @export
print.nucleate_corpus <- function(x, ...) {
  show_line(x, '<Corpus "%s": %s documents>', x$record$name, format(x$record$documents, big.mark = ",", scientific = FALSE))
}

#' @export
print.nucleate_study <- function(x, ...) {
  concepts <- vapply(x$record$concepts, function(concept) concept$name, "")
  show_line(x, '<Study "%s": %s>', x$record$name, toString(concepts))
}

#' @export
print.nucleate_validation <- function(x, ...) {
  show_line(x, "<Validation %d of %d documents>", x$record$number, x$record$size)
}

show_line <- function(x, ...) {
  writeLines(sprintf(...))
  invisible(x)
}
