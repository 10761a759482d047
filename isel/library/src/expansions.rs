//! The rules by which the back end builds values that have no operation in the IR.

patsel_macros::rules!("rules/expansions.pat", crate = ::patsel_rewrite);
