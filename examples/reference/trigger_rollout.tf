resource "trigger_rollout" "image" {
  publish = var.image
  members = var.nodes
  batches = [1, "25%"]
}

resource "cloud_node" "web" {
  for_each = toset(var.nodes)
  name     = each.key
  image    = trigger_rollout.image.published[each.key]
}
