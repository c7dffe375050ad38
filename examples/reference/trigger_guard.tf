resource "trigger_guard" "database" {
  protects   = module.database.server_id
  depends_on = [module.database]
  deny       = var.environment == "prod" ? "Take a snapshot and ask the data team first." : null
}
