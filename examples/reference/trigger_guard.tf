resource "trigger_guard" "database" {
  protects = module.database.server_id
  deny     = "Take a snapshot first."
}
