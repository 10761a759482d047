//! patsel's machine code: register allocation, frames and assembly.
