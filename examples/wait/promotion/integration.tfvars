previous_environment = null
services             = { api = true, reports = true }
