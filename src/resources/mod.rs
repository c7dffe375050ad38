//! What users write in their configurations: one module for each type, action and function.

pub mod checkpoint;
pub mod files;
pub mod gate;
pub mod guard;
pub mod hash;
pub mod outputs;
pub mod probe;
pub mod receipt;
pub mod replace;
pub mod rollout;
pub mod rotation;
pub mod wait;
