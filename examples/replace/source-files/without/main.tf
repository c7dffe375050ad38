# The function names its source directory, so a change to a file in it plans nothing.

terraform {
  required_providers {
    cloud = { source = "localhost/local/cloud" }
  }
}

resource "cloud_function" "handler" {
  name       = "handler"
  source_dir = "${path.module}/../src"
}
