//! patsel's back end: from the bundled IR to assembly.
