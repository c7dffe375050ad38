action "trigger_wait" "api" {
  config {
    tcp {
      address = module.network.bastion_address
    }
  }
}

resource "terraform_data" "app" {
  lifecycle {
    action_trigger {
      events  = [before_create, before_update]
      actions = [action.trigger_wait.api]
    }
  }
}
