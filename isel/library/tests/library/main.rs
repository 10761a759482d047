//! The built-in combines on the bundled IR, and the combiner on an IR of the tests' own.

mod dataflow;
mod engine;
mod evaluate;
mod files;
mod generate;
mod interpreter;
mod random;
mod stages;
