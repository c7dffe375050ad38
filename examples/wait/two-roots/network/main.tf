# The upstream root module. A trigger stands in for its network, which cannot be destroyed or
# replaced while the state of ../compute holds any resource.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "release" {
  type    = string
  default = "v1"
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

resource "module_gate" "finished" {
  provider   = trigger
  upstream   = var.release
  depends_on = [trigger_replace.vpc]
}

output "release" {
  value = module_gate.finished.passed ? module_gate.finished.upstream : null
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
