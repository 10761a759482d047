//! The language by example, and random tests that its several meanings agree.

mod agreement;
mod language;
mod machine;
mod support;
