//! Signing in to a Kubernetes cluster and reading from it, for the probe and the state backend.
