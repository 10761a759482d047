//! TableGen source text to records, for patsel.
