//! patsel's bundled IR, read from and printed as LLVM text.
//!
//! [`Module::read`] takes in a file's top level. A [`BodyReader`] then reads any one body into a
//! [`Function`], the structure that every stage up to selection edits in place.

pub mod analysis;
mod error;
mod function;
pub mod host;
mod intrinsic;
mod layout;
mod module;
mod print;
mod read;
mod types;
mod verify;

pub use error::{Error, Position, Result, Source};
pub use function::{
    Access, Address, AtomicOp, Base, Block, Call, Case, Edge, Function, Ordering, Slot, Use, Value,
};
pub use intrinsic::{Coordinate, Intrinsic};
pub use layout::{Align, DataLayout};
pub use module::{
    Abi, Attributes, Chunk, Convention, Definition, Extension, Global, GlobalId, Header, Label, Linkage,
    Module, Parameter, Signature, Structor, ThreadLocal, Variable, Visibility,
};
pub use read::{BodyReader, Options};
pub use types::{Aggregate, PointerType, Types};
pub use verify::Verifier;

#[inline]
fn sign_extend(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// Empties a map for the next function. Clearing costs a map's capacity, so one that a huge function grew is let go.
fn recycle<K, V>(map: &mut rustc_hash::FxHashMap<K, V>) {
    if map.capacity() > 1024.max(8 * map.len()) {
        *map = Default::default();
    } else {
        map.clear();
    }
}
