library(testthat)
library(nucleate)

test_check("nucleate")
