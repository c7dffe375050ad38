check "api" {
  data "trigger_probe" "api" {
    http {
      url  = "https://${module.network.api_host}/healthz"
      json = { status = "UP" }
    }
  }

  assert {
    condition     = data.trigger_probe.api.passed
    error_message = join("\n", data.trigger_probe.api.reasons)
  }
}
