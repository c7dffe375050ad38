resource "trigger_receipt" "server" {
  trigger_id = trigger_replace.server.id
  dependents = { rule = terraform_data.rule.id }
}
