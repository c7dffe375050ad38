# In prod, the database cannot be destroyed or replaced, although it is inside a module.
#
# Apply with -var environment=prod. Then try `destroy`, or -var engine=postgres-17, or delete both
# blocks below.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "environment" {
  type    = string
  default = "dev"
}

variable "engine" {
  type    = string
  default = "postgres-16"
}

module "database" {
  source = "./database"
  engine = var.engine
}

resource "trigger_guard" "database" {
  protects   = module.database.server_id
  depends_on = [module.database]
  deny       = var.environment == "prod" ? "Take a snapshot and ask the data team first." : null
}
