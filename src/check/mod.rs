//! `terraform-provider-trigger check`: names what a plan will leave behind.
