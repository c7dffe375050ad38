resource "trigger_checkpoint" "image" {
  progress   = trigger_rollout.image.progress
  depends_on = [terraform_data.node]
}
