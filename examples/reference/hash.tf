output "settings_hash" {
  value = provider::trigger::hash(var.settings, "tags", "rules[*].etag")
}
