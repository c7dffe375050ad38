# Watches the app, if there is one. See ../app/main.tf.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

data "trigger_outputs" "app" {
  backend  = "local"
  config   = { path = "../app/terraform.tfstate" }
  optional = true
}

# Stands in for an uptime check.
resource "trigger_replace" "uptime_check" {
  count    = data.trigger_outputs.app.found ? 1 : 0
  triggers = data.trigger_outputs.app.values.address
}

output "collector" {
  value = "collector.internal:4317"
}
