# Each replacement waits for approval, and a pipeline reads what is waiting from an output. Needs
# Terraform 1.8 or OpenTofu 1.7.
#
# Apply, then plan with -var 'images={api="v2",web="v1"}'. Pass the output `pending` back as `approve`.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "images" {
  type    = map(string)
  default = { api = "v1", web = "v1" }
}

variable "approve" {
  type    = map(string)
  default = {}
}

resource "trigger_replace" "image" {
  for_each  = var.images
  triggers  = each.value
  on_change = "hold"
  approve   = lookup(var.approve, each.key, "")
}

resource "cloud_node" "main" {
  for_each = var.images
  name     = each.key
  image    = trigger_replace.image[each.key].triggers
}

# While a change is held, `triggers` is still the old value.
output "pending" {
  value = {
    for name, image in var.images : name => provider::trigger::hash(image)
    if provider::trigger::hash(image) != provider::trigger::hash(trigger_replace.image[name].triggers)
  }
}
