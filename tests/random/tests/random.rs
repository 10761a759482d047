//! The build script writes the tests, since `rules!` must find their rules on disk.

include!(concat!(env!("OUT_DIR"), "/tests.rs"));
