terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "image" {
  type = string
}

# A trigger stands in for the deployment.
resource "trigger_replace" "deployment" {
  triggers = var.image
}
