# The server comes back under the same name and id, so Terraform sees no reason to touch its
# firewall rule. The cloud deleted the rule with the old server, and it stays missing until a
# second apply.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "engine" {
  type    = string
  default = "postgres-16"
}

module "database" {
  source = "../database"
  engine = var.engine
}

resource "cloud_firewall_rule" "office" {
  name        = "office"
  server_name = module.database.server_name
}
