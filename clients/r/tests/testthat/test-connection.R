test_that("a retry has the same key, and an error carries the remedy", {
  keys <- character()
  httr2::local_mocked_responses(function(req) {
    keys <<- c(keys, req$headers$`Idempotency-Key`)
    problem <- list(detail = "No. Do this.", remedy = "Do this.", status = 409)
    httr2::response(if (length(keys) < 2) 503 else 409,
      headers = list(`Content-Type` = "application/problem+json"), body = charToRaw(to_json(problem))
    )
  })
  service <- nuc_connect("http://127.0.0.1:1", "secret")
  error <- expect_error(nuc_call(service, "POST", "/v1/corpora"), class = "nucleate_error")
  expect_equal(error$remedy, "Do this.")
  expect_equal(keys, rep(keys[1], 2))
  expect_no_match(capture.output(print(service)), "secret")
})
