terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "vpc_id" {
  type = string
}

resource "trigger_replace" "server" {
  triggers = var.vpc_id
}
