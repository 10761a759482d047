//! patsel's bundled IR.
//!
//! A [`Module`] holds the globals. The body of each of its functions is a [`Function`], the structure that every
//! pass up to selection edits in place. A [`Verifier`] checks one.

mod assembly;
pub mod debug;
mod dump;
mod error;
mod function;
mod hardening;
pub mod host;
mod intrinsic;
mod layout;
mod module;
mod pointer;
mod types;
mod verify;

pub use assembly::{Constraint, InlineAssembly};
pub use error::{Error, Position, Result, Source};
pub use function::analysis;
pub use function::{Access, AtomicOp, Block, Call, Case, Edge, Function, Ordering, Slot, Use, Value};
pub use hardening::{Hardening, Protector, Signing};
pub use intrinsic::{Coordinate, Intrinsic};
pub use layout::{Align, DataLayout};
pub use module::{
    Abi, Address, Attribute, Attributes, Base, Chunk, Convention, Definition, Extension, Global, GlobalId,
    Header, Hook, Label, Linkage, Module, Parameter, Signature, Structor, ThreadLocal, Variable, Visibility,
};
pub use pointer::PointerType;
pub use types::{Aggregate, Types};
pub use verify::Verifier;

/// Empties a map for the next function. Clearing costs a map's capacity, so one that a huge function grew is let go.
pub fn recycle<K, V>(map: &mut rustc_hash::FxHashMap<K, V>) {
    if map.capacity() > 1024.max(8 * map.len()) {
        *map = Default::default();
    } else {
        map.clear();
    }
}
