resource "trigger_replace" "server" {
  triggers = module.database.server_id
}
