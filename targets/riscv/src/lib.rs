//! patsel's RISC-V target.
