# Two units under Terragrunt. Compute waits until the network is ready, and the network cannot be
# destroyed while compute lives in it.
#
#   terragrunt run --all apply      # waits for `touch ready` in this folder
#   terragrunt destroy --working-dir network      # refused
#   terragrunt run --all destroy

# Terragrunt runs each unit in a copy of its folder, so every path is absolute.
remote_state {
  backend  = "local"
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
  generate = { path = "backend.tf", if_exists = "overwrite" }
}
