# The estimators behind one signature, for tests of what all of them must do. Each takes a graph,
# its true labels named by node, and options; a semi-supervised one is shown every third label.

every_third <- function(truth) truth[seq(1, length(truth), by = 3)]

class_count <- function(truth) length(unique(truth[!is.na(truth)]))

unsupervised_estimators <- list(
  score_plus = function(x, truth) score_plus(x, class_count(truth)),
  find_communities = function(x, truth) find_communities(x, class_count(truth)),
  # The same search as choose_k()'s.
  choose_k = function(x, truth) find_communities(x)
)

supervised_estimators <- list(
  angle_min = function(x, truth) angle_min(x, every_third(truth)),
  classify_nodes = function(x, truth) classify_nodes(x, every_third(truth))
)

all_estimators <- c(unsupervised_estimators, supervised_estimators)

# One test for each estimator. `check` gets a seeded and quiet estimator, and its name.
test_each <- function(estimators, description, check) {
  for (name in names(estimators)) {
    testthat::test_that(paste0(name, "(): ", description), {
      withr::local_seed(1)
      check(function(...) withr::with_seed(2, suppressMessages(estimators[[name]](...))), name)
    })
  }
}

planted <- function(sizes, classes = letters[seq_along(sizes)]) {
  stats::setNames(rep(classes, sizes), seq_len(sum(sizes)))
}

# The errors among the nodes that `truth` names.
errors_among <- function(fit, truth) {
  compare_labels(block_labels(fit)[names(truth)], truth)$errors
}
