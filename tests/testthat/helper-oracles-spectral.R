# SCORE+ and AngleMin, dense and slow, straight from their definitions.

oracle_laplacian <- function(adjacency) {
  degrees <- rowSums(adjacency)
  adjacency / sqrt(tcrossprod(degrees + 0.1 * max(degrees)))
}

oracle_score_plus <- function(adjacency, k) {
  pairs <- eigen(oracle_laplacian(adjacency), symmetric = TRUE)
  order <- order(-abs(pairs$values) - 1e-9 * pairs$values)
  values <- pairs$values[order]
  used <- seq_len(if (k < length(values) && 1 - values[k + 1] / values[k] <= 0.1) k + 1 else k)
  scaled <- pairs$vectors[, order[used]] %*% diag(values[used])
  list(eigenvalues = values[used], ratios = scaled[, -1, drop = FALSE] / scaled[, 1])
}

oracle_angle <- function(a, b) {
  a <- a / sqrt(sum(a^2))
  b <- b / sqrt(sum(b^2))
  2 * atan2(sqrt(sum((a - b)^2)), sqrt(sum((a + b)^2)))
}

# The angles of `edges` to each class. `h` has a row for each unlabelled node, and is NULL for
# AngleMin. The entry `left_out` is dropped from every vector.
oracle_angles <- function(adjacency, given, h, edges, left_out = integer()) {
  project <- function(x) {
    x[left_out] <- 0
    if (is.null(h)) x else c(tapply(x, given, sum), crossprod(h, x[is.na(given)]))
  }
  vapply(levels(given), function(class) {
    prototype <- rowSums(adjacency[, given %in% class, drop = FALSE])
    oracle_angle(project(prototype), project(edges))
  }, 0, USE.NAMES = FALSE)
}

graph_of_edges <- function(from, to, n = max(from, to)) {
  adjacency <- matrix(0, n, n)
  adjacency[cbind(c(from, to), c(to, from))] <- 1
  adjacency
}

path_graph <- function(n) graph_of_edges(2:n, 2:n - 1)
ring_graph <- function(n) graph_of_edges(1:n, c(2:n, 1))
clique_graph <- function(n) 1 - diag(n)
bipartite_graph <- function(a, b) 1 * outer(rep(1:2, c(a, b)), rep(1:2, c(a, b)), "!=")

# Two graphs side by side, with an edge between the given nodes of each.
join_graphs <- function(one, other, ends = c(1, 1)) {
  adjacency <- as.matrix(Matrix::bdiag(one, other))
  bridge <- ends + c(0, nrow(one))
  if (length(ends) > 0) adjacency[rbind(bridge, rev(bridge))] <- 1
  adjacency
}

draw_adjacency <- function(...) {
  unname(as.matrix(block_adjacency(sample_block_graph(block_model(...)))))
}

# A fitted graph with a quarter of its nodes labelled, and the edges of ten new nodes.
angle_case <- function(...) {
  adjacency <- draw_adjacency(c(40, 30, 30), ..., theta = stats::runif(100, 0.7, 1.3))
  new <- seq(5, 100, by = 10)
  given <- factor(rep(1:3, c(40, 30, 30))[-new])
  given[seq_along(given) %% 4 != 0] <- NA
  new_data <- adjacency[new, -new]
  rownames(new_data) <- paste0("new", new)
  list(adjacency = adjacency[-new, -new], new_data = new_data, given = given)
}
