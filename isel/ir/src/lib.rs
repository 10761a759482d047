//! patsel's bundled IR, read from and printed as LLVM text.
