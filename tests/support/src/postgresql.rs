//! A real PostgreSQL server on loopback.
