resource "trigger_rotation" "key" {
  every = "30d"
}

resource "cloud_access_key" "robot" {
  name       = "robot"
  generation = trigger_rotation.key.version
}
