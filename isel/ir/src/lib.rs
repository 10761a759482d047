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
mod types;

pub use error::{Error, Position, Result, Source};
pub use function::{
    Access, Address, AtomicOp, Base, Block, Call, Case, Edge, Function, Ordering, Slot, Use, Value,
};
pub use intrinsic::Intrinsic;
pub use layout::{Align, DataLayout};
pub use module::{
    Abi, Attributes, Chunk, Convention, Definition, Extension, Global, GlobalId, Header, Label, Linkage,
    Module, Parameter, Signature, Structor, ThreadLocal, Variable, Visibility,
};
pub use types::{Aggregate, PointerType, Types};

/// Empties a map for the next function. Clearing costs a map's capacity, so one that a huge function grew is let go.
fn recycle<K, V>(map: &mut rustc_hash::FxHashMap<K, V>) {
    if map.capacity() > 1024.max(8 * map.len()) {
        *map = Default::default();
    } else {
        map.clear();
    }
}
