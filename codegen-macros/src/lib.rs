//! patsel's procedural macros.
