# A pipeline overwrites the parameter, so its value is ignored. A new base image is then ignored
# too.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "base_image" {
  type    = string
  default = "debian-12"
}

resource "cloud_parameter" "image" {
  name  = "image"
  value = var.base_image

  lifecycle {
    ignore_changes = [value]
  }
}
