//! IR to text.

mod llvm;
mod spell;
