previous_environment = "staging"
services             = { api = true, reports = false }
