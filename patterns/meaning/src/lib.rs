//! patsel's expression language, and the bit-vector terms that give it meaning.
