# A secret changes, and the deployment that reads it restarts. Needs Terraform or OpenTofu 1.11.
#
# Apply, then apply again with -var password=second. Compare with ./without.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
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

resource "trigger_replace" "password" {
  triggers_wo = cloud_secret.password.value
}

resource "cloud_deployment" "api" {
  name      = "api"
  secret_id = cloud_secret.password.id

  # Unlike a hash of the secret, the id gives nothing away to those who can read annotations.
  annotation = trigger_replace.password.id
}
