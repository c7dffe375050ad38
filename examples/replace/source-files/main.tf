# A source file changes, and the function that uses it is redeployed.
#
# Apply, then edit src/greeting.txt and apply again. Compare with ./without.

terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}

data "trigger_files" "source" {
  path       = "${path.module}/src"
  list_files = true
}

# With `files` in place of `hash`, the plan shows which file changed.
resource "trigger_replace" "source" {
  triggers = data.trigger_files.source.files
}

resource "cloud_function" "handler" {
  name       = "handler"
  source_dir = "${path.module}/src"

  lifecycle {
    replace_triggered_by = [trigger_replace.source.id]
  }
}
