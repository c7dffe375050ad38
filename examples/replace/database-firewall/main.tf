# A database server is replaced under the same id, and its firewall rule is replaced with it.
#
# Apply, then apply again with -var engine=postgres-17. Compare with ./without.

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

module "database" {
  source = "./database"
  engine = var.engine
}

module "firewall" {
  source      = "./firewall"
  server_id   = module.database.server_id
  server_name = module.database.server_name
}
