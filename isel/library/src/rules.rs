//! The combines, the transfer functions and the `Widen` rules.

patsel_macros::rules!(built_in = "bundled.pat", lock = "library.lock", crate = ::patsel_rewrite);
