withr::local_options(
  sbmkit.threads = 2, cli.progress_show_after = Inf,
  .local_envir = testthat::teardown_env()
)
