resource "trigger_rotation" "key" {
  every = "30d"
}
