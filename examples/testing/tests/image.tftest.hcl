override_resource {
  target = module_gate.healthy
  values = { passed = true }
}

run "first" {
  variables {
    image = "v1"
  }
}

run "a_new_image_replaces_the_server" {
  variables {
    image  = "v2"
    before = run.first.server_id
  }

  assert {
    condition     = output.server_id != var.before
    error_message = "The server was not replaced."
  }
}
