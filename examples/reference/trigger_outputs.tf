data "trigger_outputs" "network" {
  backend = "s3"
  config  = { bucket = "states", key = "network.tfstate", region = "eu-west-1" }
  outputs = ["vpc_id"]
  timeout = "15m"
}
