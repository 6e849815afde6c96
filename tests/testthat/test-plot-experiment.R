skip_if_not_installed("future.apply")
skip_if_not_installed("progressr")

test_that("an experiment draws its rates, and a phase diagram its threshold", {
  withr::local_pdf(NULL)
  set.seed(1)
  grid <- expand.grid(gap = seq(0.4, 2, by = 0.2), sd = c(1, 1.2))
  grid$model <- Map(
    function(gap, sd) block_model(c(20, 20), 1, weights_gaussian(c(gap, 0), sd)), grid$gap, grid$sd
  )
  result <- recovery_experiment(grid, 2, "genie")
  expect_equal(sort(ggplot2::layer_data(plot(result), 3)$y), sort(result$exact_rate))
  expect_silent(plot(result, "error", along = "model"))
  threshold <- ggplot2::layer_data(plot(result, "phase"), 2)
  expect_relative(threshold$x / threshold$y, sqrt(8 * log(40) / 40), 0.02)
  expect_error(plot(result, "phase", along = "gap"), class = "sbmkit_error_argument")
  expect_error(plot(result, along = "absent"), class = "sbmkit_error_argument")
})
