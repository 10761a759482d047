//! Combiners and instruction selectors generated from rules that are checked as they compile.
