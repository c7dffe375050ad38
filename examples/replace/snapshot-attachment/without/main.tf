# The policy comes back under the same id, and the disk has no snapshots until a second apply.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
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

resource "cloud_snapshot_attachment" "data" {
  name        = "data"
  policy_name = cloud_snapshot_policy.backup.name
}
