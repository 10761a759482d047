//! Instructions to bytes and back. Both directions interpret the tables of [`forms`](crate::forms).

mod decoder;
mod encoder;
mod modrm;

pub use decoder::Decoded;
pub use encoder::{EncodeError, Encoder};
