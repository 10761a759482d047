//! patsel's rule compiler: records to typed, checked rules and a decision tree.
