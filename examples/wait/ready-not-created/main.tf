# Compute waits until the network module's service answers, however long that takes.
#
# Apply, and watch it wait. Then start the service in another shell: python3 -m http.server 8080

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "service_address" {
  type    = string
  default = "127.0.0.1:8080"
}

module "network" {
  source          = "./network"
  service_address = var.service_address
}

resource "module_gate" "network" {
  provider   = trigger
  upstream   = module.network
  require    = ["vpc_id"]
  timeout    = "5m"
  stable_for = "1s"

  tcp {
    address = module.network.service_address
  }

  http {
    url = "http://${module.network.service_address}/"
  }
}

# A trigger stands in for the servers.
resource "trigger_replace" "compute" {
  triggers = module_gate.network.upstream.vpc_id
}
