terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "ready_file" {
  type = string
}

variable "compute_state" {
  type = string
}

variable "cidr" {
  type    = string
  default = "10.0.0.0/16"
}

# A trigger stands in for the network.
resource "trigger_replace" "vpc" {
  triggers = var.cidr
}

# This unit's apply ends, and Terragrunt goes on to compute, only once the gate has passed.
resource "module_gate" "ready" {
  provider = trigger
  upstream = { vpc_id = trigger_replace.vpc.id }

  file {
    path = var.ready_file
  }
}

resource "trigger_guard" "vpc" {
  protects = trigger_replace.vpc.id
  wait     = false

  state {
    backend = "local"
    config  = { path = var.compute_state }
    absent  = true
  }
}

output "vpc_id" {
  value = module_gate.ready.passed ? module_gate.ready.upstream.vpc_id : null
}
