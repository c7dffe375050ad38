# The secret changes in place. The deployment refers only to its id, and keeps running with the
# old value.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "password" {
  type      = string
  default   = "first"
  sensitive = true
}

resource "cloud_secret" "password" {
  name  = "password"
  value = var.password
}

resource "cloud_deployment" "api" {
  name      = "api"
  secret_id = cloud_secret.password.id
}
