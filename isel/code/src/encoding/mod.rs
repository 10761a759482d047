//! Instructions to bytes and back. Both directions interpret one set of tables, which the macro writes.

mod decoder;
mod encoder;
pub mod forms;
mod modrm;

pub use decoder::Decoded;
pub use encoder::{EncodeError, Encoder};
