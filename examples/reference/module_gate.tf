resource "module_gate" "network" {
  provider = trigger
  upstream = module.network
  require  = ["vpc_id"]

  tcp {
    address = module.network.bastion_address
  }
}
