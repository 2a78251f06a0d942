test_that("a missing value is not asked, and R's spelling of a name is understood", {
  frame <- data.frame(document_id = 1:3, `Civil rights` = c(TRUE, NA, FALSE), b = c(" Yes", "", NA))
  said <- answers_of(frame, c("Civil rights", "B"), "document_id")
  expect_equal(said[[1]], list(`Civil rights` = "yes", B = "yes"))
  expect_equal(lengths(said), c(2, 0, 1))
  expect_error(answers_of(data.frame(text = "a", B = 2), "B", "text"), 'Row 1 has "2" for B')
})

test_that("ids are written in full, or refused", {
  expect_equal(as_ids(c(100000, 123456789012345)), c("100000", "123456789012345"))
  expect_equal(as_ids(factor("007")), "007")
  expect_error(as_ids(1234567890123456789), "lost digits")
})

test_that("a list of one stays a list", {
  expect_equal(to_json(list(coders = "a", size = 1e5, where = NULL)), '{"coders":["a"],"size":100000}')
})

test_that("nested fields become columns", {
  frame <- as_frame(list(list(a = list(estimate = 1, lower = 0)), list(a = NULL)))
  expect_equal(frame, data.frame(a = c(1, NA), a_lower = c(0, NA)))
})

test_that("a column that could be two concepts, or is nearly one, is refused", {
  expect_error(concept_columns(make.names("Pro-"), c("Pro+", "Pro-")), "could be any of")
  expect_error(concept_columns(c("a", "Civil Right"), c("A", "Civil rights")), "close to")
  expect_equal(concept_columns(c("text", "Pro-", "Text"), c("Pro+", "Pro-", "Text")), c(NA, 2, 3))
})

test_that("a named vector is a range, and not two values", {
  expect_equal(to_json(list(where = list(a = c(min = 1, max = 9)))), '{"where":{"a":{"min":1,"max":9}}}')
})
