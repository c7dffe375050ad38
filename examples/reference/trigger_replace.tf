resource "trigger_replace" "server" {
  triggers = module.database.server_id
}

resource "cloud_firewall_rule" "office" {
  name        = "office"
  server_name = module.database.server_name

  lifecycle {
    replace_triggered_by = [trigger_replace.server.id]
  }
}
