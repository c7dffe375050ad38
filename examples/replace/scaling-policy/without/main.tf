# The target comes back under the same id, and its policy is missing until a second apply.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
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

resource "cloud_scaling_policy" "web" {
  name        = "web"
  target_name = cloud_scaling_target.web.name
}
