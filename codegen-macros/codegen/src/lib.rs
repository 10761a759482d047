//! Turns patsel's checked rules into Rust.
