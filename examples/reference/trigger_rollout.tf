resource "trigger_rollout" "image" {
  publish = var.image
  members = var.nodes
  batches = [1, "25%"]
}
