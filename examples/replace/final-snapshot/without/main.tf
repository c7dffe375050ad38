# The second replacement of the database fails, because the first one already used the name of its
# final snapshot.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "engine" {
  type    = string
  default = "postgres-16"
}

resource "cloud_database_server" "orders" {
  name           = "orders"
  engine         = var.engine
  final_snapshot = "orders-final"
}
