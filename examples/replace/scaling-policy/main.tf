# An autoscaling target is replaced under the same id, and its policy is replaced with it.
#
# Apply, then apply again with -var dimension=memory. Compare with ./without.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "dimension" {
  type    = string
  default = "cpu"
}

resource "cloud_scaling_target" "web" {
  name      = "web"
  dimension = var.dimension
}

resource "trigger_replace" "target" {
  triggers = cloud_scaling_target.web.id
}

resource "cloud_scaling_policy" "web" {
  name        = "web"
  target_name = cloud_scaling_target.web.name

  lifecycle {
    replace_triggered_by = [trigger_replace.target.id]
  }
}
