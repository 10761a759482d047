//! The rules by which the back end builds values that have no operation in the IR.

patsel_macros::rules!("rules/expansions.pat", lock = "rules/expansions.lock", crate = ::patsel_rewrite);
