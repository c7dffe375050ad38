terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "engine" {
  type = string
}

resource "cloud_database_server" "main" {
  name   = "orders"
  engine = var.engine
}

output "server_id" {
  value = cloud_database_server.main.id
}

output "server_name" {
  value = cloud_database_server.main.name
}
