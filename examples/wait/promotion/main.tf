# One module promotes a release through three workspaces. Each refuses a release, at plan, until
# the one before it has finished applying it.
#
#   terraform workspace new prod
#   terraform apply -var-file=prod.tfvars -var release=v1    # refused
#
# Then do the same for integration, staging and prod, in that order.

terraform {
  required_providers {
    trigger = { source = "localhost/local/trigger" }
  }
}

variable "release" {
  type = string
}

variable "previous_environment" {
  description = "The workspace that must have finished this release. Null for the first one."
  type        = string
}

variable "override" {
  description = "The token from a refusal, to roll back or to ship a hotfix."
  type        = string
  default     = ""
}

variable "services" {
  description = "Which services run in this environment."
  type        = map(bool)
}

# It checks only a new release, so prod still plans cleanly after staging has moved on.
resource "module_gate" "promoted" {
  provider = trigger
  upstream = { release = var.release }
  enabled  = var.previous_environment != null
  wait     = false

  # Deployments are destroyed before the gate could try again, so the plan's verdict must stand.
  recheck  = false
  override = var.override

  state {
    backend   = "local"
    workspace = var.previous_environment
    expect    = { release = var.release }

    # The output appears only once a release is finished, so a lock says nothing more.
    ignore_lock = true
  }
}

module "service" {
  source   = "./service"
  for_each = { for name, is_on in var.services : name => name if is_on }

  image = "${each.key}:${module_gate.promoted.upstream.release}"
}

resource "module_gate" "finished" {
  provider   = trigger
  upstream   = { release = module_gate.promoted.upstream.release }
  depends_on = [module.service]
}

# Terraform saves an output as soon as it knows it, even if the apply then fails. `passed` is
# unknown until everything else has been applied.
output "release" {
  value = module_gate.finished.passed ? module_gate.finished.upstream.release : null
}
