//! The combines, the transfer functions and the `Widen` rules.

patsel_macros::rules!(built_in = "bundled.pat", crate = ::patsel_rewrite);
