//! patsel's built-in rules, compiled for the bundled IR.
