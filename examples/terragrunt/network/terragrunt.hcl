include {
  path = find_in_parent_folders("root.hcl")
}

inputs = {
  ready_file    = "${get_terragrunt_dir()}/../ready"
  compute_state = "${get_terragrunt_dir()}/../compute/terraform.tfstate"
}
