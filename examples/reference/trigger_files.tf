data "trigger_files" "source" {
  path               = "${path.module}/src"
  exclude            = ["__pycache__/", "*.md"]
  normalize_newlines = true
}
