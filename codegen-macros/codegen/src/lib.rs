//! Turns patsel's checked rules into Rust.

pub mod expression;
