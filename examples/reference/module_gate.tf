resource "module_gate" "network" {
  provider = trigger # Without it, Terraform looks for a provider named "module".
  upstream = module.network
  require  = ["vpc_id", "subnet_ids"]

  tcp {
    address = module.network.bastion_address
  }
}

module "compute" {
  source = "./compute"
  vpc_id = module_gate.network.upstream.vpc_id
}
