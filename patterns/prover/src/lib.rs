//! Proves patsel rules with an SMT solver.
