# A deployment restarts when its password changes, and at least every 30 days. The password stays
# out of state and plan. Needs Terraform or OpenTofu 1.11.
#
# Apply, then apply again with -var password=second, or with TRIGGER_FAKE_NOW set to a later month.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "password" {
  type      = string
  default   = "first"
  ephemeral = true
}

resource "trigger_rotation" "password" {
  every       = "30d"
  triggers_wo = var.password
}

# On a real cloud, `version` also goes into the secret's *_wo_version argument.
resource "cloud_deployment" "api" {
  name       = "api"
  annotation = "password-${trigger_rotation.password.version}"
}
