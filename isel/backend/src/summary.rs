//! What a target may tell a loader about a compiled function.

use patsel_ir::{Align, Global, Parameter, PointerType, Types};
use patsel_machine::Function;

/// A function that has been compiled.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    /// Its final code.
    pub code: &'a Function,
    pub(crate) global: &'a Global,
    pub(crate) types: &'a Types,
}

/// A parameter, as it would lie in memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// In bytes.
    pub size: u64,
    /// The alignment of its type.
    pub align: Align,
    /// What it points into, if it is a pointer.
    pub address_space: Option<u32>,
}

impl<'a> Summary<'a> {
    /// Its symbol, without quotes or escapes.
    pub fn name(&self) -> &'a str {
        &self.global.name
    }

    /// The value of one of the target's own string attributes.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let found = self.global.other_attributes.iter().find(|attribute| attribute.name == name);
        found.map(|attribute| attribute.value.as_str())
    }

    /// Its named parameters.
    pub fn parameters(&self) -> impl Iterator<Item = Field> + use<'a> {
        let types = self.types;
        let parameters = self.global.header().into_iter().flat_map(|header| &header.signature.parameters);
        parameters.map(move |&Parameter { ty, abi }| match abi.byref.or(abi.byval) {
            Some(size) => Field { size: size.into(), align: abi.align, address_space: None },
            None => Field {
                size: types.size(ty),
                align: types.align(ty),
                address_space: ty.address_space().filter(|_| ty.is_pointer()),
            },
        })
    }
}
