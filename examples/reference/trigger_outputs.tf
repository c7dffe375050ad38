data "trigger_outputs" "network" {
  backend = "s3"
  config  = { bucket = "states", key = "network.tfstate", region = "eu-west-1" }
  outputs = ["vpc_id"]
  timeout = "15m"
}

module "compute" {
  source = "./compute"
  vpc_id = data.trigger_outputs.network.values.vpc_id
}
