# Two root modules that each use the other if it exists. The app sends its traces to monitoring, and
# monitoring watches the app. Apply them in either order, and then the first one again.
#
#   terraform apply                         # traces are off
#   terraform -chdir=../monitoring apply
#   terraform apply                         # traces are on

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

data "trigger_outputs" "monitoring" {
  backend  = "local"
  config   = { path = "../monitoring/terraform.tfstate" }
  outputs  = ["collector"]
  optional = true
}

# Stands in for a service.
resource "trigger_replace" "service" {
  triggers = { traces = try(data.trigger_outputs.monitoring.values.collector, "off") }
}

output "address" {
  value = "app.internal:8080"
}

output "traces" {
  value = trigger_replace.service.triggers.traces
}
