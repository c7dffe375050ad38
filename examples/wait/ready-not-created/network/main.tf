terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "service_address" {
  type = string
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

output "service_address" {
  value = var.service_address
}
