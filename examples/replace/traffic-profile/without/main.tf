# Updating the profile wipes its endpoints, and they are missing until a second apply.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

variable "routing" {
  type    = string
  default = "priority"
}

resource "cloud_traffic_profile" "site" {
  name    = "site"
  routing = var.routing
}

resource "cloud_traffic_endpoint" "west" {
  name         = "west"
  profile_name = cloud_traffic_profile.site.name
}
