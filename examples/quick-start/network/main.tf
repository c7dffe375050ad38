terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "cidr" {
  type = string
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
