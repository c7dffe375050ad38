# Each database gets a new name for its final snapshot, because one trigger feeds both. To replace
# the database by hand, use -replace on the trigger: on the database itself it would keep the
# name.
#
# Apply, then apply again with other values of -var engine. Compare with ./without.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "engine" {
  type    = string
  default = "postgres-16"
}

resource "trigger_replace" "database" {
  triggers = var.engine
}

resource "cloud_database_server" "orders" {
  name           = "orders"
  engine         = var.engine
  final_snapshot = "orders-final-${trigger_replace.database.id}"

  lifecycle {
    replace_triggered_by = [trigger_replace.database.id]
  }
}
