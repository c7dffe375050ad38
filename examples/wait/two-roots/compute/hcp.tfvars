network_state = {
  backend = "remote"
  config = {
    organization = "example"
    workspaces   = { name = "network" }
  }
}
