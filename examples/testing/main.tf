# A module with a trigger and a gate, and tests for it that probe nothing. Needs Terraform or
# OpenTofu 1.8.
#
# Run `init` and then `test`.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "image" {
  type = string
}

resource "trigger_replace" "image" {
  triggers = var.image
}

resource "terraform_data" "server" {
  lifecycle {
    replace_triggered_by = [trigger_replace.image.id]
  }
}

resource "module_gate" "healthy" {
  provider = trigger
  upstream = { server_id = terraform_data.server.id }

  http {
    url = "http://127.0.0.1:8080/healthz"
  }
}

output "server_id" {
  value = module_gate.healthy.passed ? module_gate.healthy.upstream.server_id : null
}
