# A snapshot policy is replaced under the same id, and its attachment is replaced with it.
#
# Apply, then apply again with -var schedule=hourly. Compare with ./without.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "schedule" {
  type    = string
  default = "daily"
}

resource "cloud_snapshot_policy" "backup" {
  name     = "backup"
  schedule = var.schedule
}

resource "trigger_replace" "policy" {
  triggers = cloud_snapshot_policy.backup.id
}

resource "cloud_snapshot_attachment" "data" {
  name        = "data"
  policy_name = cloud_snapshot_policy.backup.name

  lifecycle {
    replace_triggered_by = [trigger_replace.policy.id]
  }
}
