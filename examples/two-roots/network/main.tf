# The upstream root module. It needs nothing special; a trigger stands in for its network.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "cidr" {
  type    = string
  default = "10.0.0.0/16"
}

resource "trigger_replace" "vpc" {
  triggers = var.cidr
}

output "vpc_id" {
  value = "vpc-${substr(trigger_replace.vpc.id, 0, 8)}"
}

output "zone" {
  value = "internal.example"
}
