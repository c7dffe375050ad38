resource "trigger_replace" "image" {
  triggers = var.image
}

resource "cloud_deployment" "api" {
  name = "api"

  lifecycle {
    replace_triggered_by = [trigger_replace.image.id]
  }
}

resource "trigger_receipt" "image" {
  trigger_id = trigger_replace.image.id
  dependents = { "cloud_deployment.api" = cloud_deployment.api.id }
}
