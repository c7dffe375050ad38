# The upstream root module. A trigger stands in for its network, which cannot be destroyed or
# replaced while the state of ../compute holds any resource.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "zone" {
  type    = string
  default = "internal.example"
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
  value = var.zone
}

variable "compute_state" {
  type = object({ backend = string, config = any })
  default = {
    backend = "local"
    config  = { path = "../compute/terraform.tfstate" }
  }
}

resource "trigger_guard" "vpc" {
  protects = trigger_replace.vpc.id
  wait     = false

  state {
    backend = var.compute_state.backend
    config  = var.compute_state.config
    absent  = true
  }
}
