previous_environment = "integration"
services             = { api = true, reports = true }
