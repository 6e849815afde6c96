library(testthat)
library(sbmkit)

test_check("sbmkit")
