//! The top level of a file: everything but the functions' bodies.

use crate::debug::{DebugInfo, DebugKey};
use crate::{Align, Hardening, Types};
use patsel_core::Type;
use std::ops::Index;
use std::sync::Arc;

/// A file's globals and target. The bodies of its functions are kept apart, so that each can be made, compiled and
/// dropped on a thread of its own.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The file's own `target triple`.
    pub triple: Option<String>,
    /// The file's `source_filename`.
    pub file_name: Option<String>,
    /// The aggregates that the top level names, and the data layout.
    pub types: Arc<Types>,
    /// Variables, functions and aliases. Intrinsics and the `llvm.` arrays are not among them.
    pub globals: Vec<Global>,
    /// `llvm.global_ctors`, in the file's order.
    pub constructors: Vec<Structor>,
    /// `llvm.global_dtors`, in the file's order.
    pub destructors: Vec<Structor>,
    /// The module flags, such as `PIC Level` and `target-abi`.
    pub flags: Vec<Attribute>,
    /// Each `module asm`, and where the source has it.
    pub assembly: Vec<(String, u32)>,
    /// Whether internal symbols get a number after their names. If not, as in C, one that is called `memcpy` serves
    /// the calls that the back end adds.
    pub numbers_internal_names: bool,
    /// Of a module that was built. One that was read leaves this in its text.
    pub debug: DebugInfo,
}

impl Module {
    /// A module with no globals yet.
    pub fn new(types: Arc<Types>) -> Module {
        let (triple, file_name, globals, constructors, destructors, flags) = Default::default();
        let (numbers_internal_names, debug, assembly) = Default::default();
        Module {
            triple,
            file_name,
            types,
            globals,
            constructors,
            destructors,
            flags,
            assembly,
            numbers_internal_names,
            debug,
        }
    }

    pub fn add(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    /// The functions that have a body, in the file's order.
    pub fn bodies(&self) -> impl Iterator<Item = GlobalId> {
        self.ids().filter(|&id| self[id].header().is_some_and(|header| header.has_body))
    }

    pub fn ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    /// As in LLVM, the metadata of a module that was read counts only if a flag says which version it is.
    pub fn has_debug_info(&self) -> bool {
        self.flag("Debug Info Version").is_some() || !self.debug.subprograms.is_empty()
    }

    /// The value of a module flag.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|flag| flag.name == name).map(|flag| flag.value.as_str())
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

/// A module flag, or an attribute that has no field of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub name: String,
    /// Empty if there is none. A number is in decimal, and the strings of a list have commas between them.
    pub value: String,
    /// Where the source has it.
    pub offset: u32,
}

/// A place in [`Module::globals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(pub u32);

impl GlobalId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A block whose address is taken, numbered across the module. See [`Function::label`](crate::Function::label).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// An address that the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Global(GlobalId),
    /// A block of one of the module's functions.
    Label(Label),
    /// A name that the back end brings in, such as a library routine's.
    External(&'static str),
}

impl From<Base> for Address {
    fn from(base: Base) -> Address {
        Address { base, offset: 0 }
    }
}

/// A variable, a function or an alias.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name, without `@`, quotes or escapes. A numbered global's is `__unnamed_N`.
    pub name: String,
    /// Where the source defines or declares it.
    pub offset: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Whether it is known to be in this linked image: so marked, or local, or not visible outside.
    pub dso_local: bool,
    /// Whether its address means nothing, so that equal constants may be merged.
    pub unnamed_addr: bool,
    pub thread_local: Option<ThreadLocal>,
    pub address_space: u32,
    pub section: Option<String>,
    /// The group of sections that it is kept or dropped with.
    pub comdat: Option<String>,
    /// As written, else a variable's type's, else one.
    pub align: Align,
    /// Whether `llvm.used` lists it, so that the linker must keep it.
    pub is_retained: bool,
    /// What a debugger is told of a function.
    pub subprogram: Option<DebugKey>,
    /// The variable that it lies a fixed distance after, if a back end has grouped it with others. It may be itself.
    pub anchor: Option<(GlobalId, u32)>,
    /// Those of its attributes that may ask something of a back end, which must honour or refuse each.
    pub other_attributes: Vec<Attribute>,
    pub definition: Definition,
}

impl Global {
    /// An external global, with no section or alignment of its own.
    pub fn new(name: impl Into<String>, definition: Definition) -> Global {
        Global {
            name: name.into(),
            offset: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: false,
            thread_local: None,
            address_space: 0,
            section: None,
            comdat: None,
            align: Align::ONE,
            is_retained: false,
            subprogram: None,
            anchor: None,
            other_attributes: Vec::new(),
            definition,
        }
    }

    pub fn header(&self) -> Option<&Header> {
        if let Definition::Function(header) = &self.definition { Some(header) } else { None }
    }

    /// Whether another file defines it.
    pub fn is_declaration(&self) -> bool {
        self.linkage == Linkage::AvailableExternally
            || match &self.definition {
                Definition::Variable(variable) => variable.initializer.is_none(),
                Definition::Function(header) => !header.has_body,
                Definition::Alias(_) => false,
            }
    }
}

#[derive(Clone, Debug)]
pub enum Definition {
    Variable(Variable),
    Function(Header),
    Alias(Address),
}

/// LLVM's linkages; the `_odr` ones count as the plain ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Internal,
    Private,
    Weak,
    LinkOnce,
    Common,
    ExternWeak,
    AvailableExternally,
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadLocal {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub size: u64,
    pub is_constant: bool,
    /// Exactly `size` bytes. If they are all zero, there is at most one chunk.
    pub initializer: Option<Vec<Chunk>>,
}

/// A stretch of a variable's first value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chunk {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// `address`, less `relative_to` if there is one, in `size` bytes.
    Address {
        address: Address,
        relative_to: Option<Base>,
        size: u8,
    },
}

/// All of a function but its body.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub signature: Signature,
    pub attributes: Attributes,
    pub hardening: Hardening,
    /// Its `target-cpu`.
    pub cpu: Option<Arc<str>>,
    /// Its `target-features`.
    pub features: Option<Arc<str>>,
    /// What it calls first, and what it calls before each return.
    pub entry_hook: Option<Hook>,
    pub exit_hook: Option<Hook>,
    /// The function that an unwinder asks which landing pad to enter.
    pub personality: Option<GlobalId>,
    /// Whether this module defines it.
    pub has_body: bool,
}

/// A profiler's function, which takes the return address of the function that calls it.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    pub name: &'static str,
    /// The calling function, if the hook takes its address first.
    pub function: Option<GlobalId>,
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// How it is called.
    pub convention: Convention,
    /// Its type is [`Type::VOID`] if there is none.
    pub result: Parameter,
    /// The named ones.
    pub parameters: Vec<Parameter>,
    /// Whether it takes `...`.
    pub is_variadic: bool,
}

#[doc(hidden)]
impl Signature {
    pub fn new(
        convention: Convention,
        result: Parameter,
        parameters: Vec<Parameter>,
        is_variadic: bool,
    ) -> Self {
        Signature { convention, result, parameters, is_variadic }
    }
}

impl Default for Signature {
    fn default() -> Signature {
        let result = Parameter { ty: Type::VOID, abi: Abi::default() };
        Signature { convention: Convention::C, result, parameters: Vec::new(), is_variadic: false }
    }
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Pointers and aggregates have [opaque](Type::opaque) types.
    pub ty: Type,
    /// Its attributes.
    pub abi: Abi,
}

/// The attributes of an argument or a result that decide how it is passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abi {
    /// `zeroext` or `signext`.
    pub extension: Extension,
    /// The size of what a `byval` pointer points to.
    pub byval: Option<u32>,
    /// The size of what a `byref` pointer points to. Only a kernel's launch makes a copy of that.
    pub byref: Option<u32>,
    /// The alignment of what a pointer points to.
    pub align: Align,
    /// Its own alignment on the stack, if `alignstack` gives one.
    pub stack_align: Option<Align>,
    /// Whether it points to where the result goes.
    pub sret: bool,
    /// Whether it is marked `inreg`.
    pub inreg: bool,
}

#[doc(hidden)]
impl Abi {
    /// Of the hidden argument that points to a result.
    pub fn of_result_address() -> Abi {
        Abi { sret: true, ..Abi::default() }
    }

    pub fn extended(extension: Extension) -> Abi {
        Abi { extension, ..Abi::default() }
    }

    pub fn aligned(self, align: Align) -> Abi {
        Abi { align, ..self }
    }

    /// The attributes of an argument, and those that its callee declares.
    pub fn merged(self, declared: Abi) -> Abi {
        Abi {
            byref: self.byref.or(declared.byref),
            extension: if self.extension == Extension::None { declared.extension } else { self.extension },
            byval: self.byval.or(declared.byval),
            align: if self.byval.is_none() && declared.byval.is_some() { declared.align } else { self.align },
            stack_align: self.stack_align.or(declared.stack_align),
            sret: self.sret || declared.sret,
            inreg: self.inreg || declared.inreg,
        }
    }
}

/// What fills the bits above a narrow argument or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extension {
    /// Anything.
    #[default]
    None,
    /// Zeros.
    Zero,
    /// Copies of the sign.
    Sign,
}

/// A calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// The target's usual one.
    #[default]
    C,
    /// `fastcc`.
    Fast,
    /// `coldcc`.
    Cold,
    /// One of a target's, by LLVM's name, such as `arm_aapcs_vfpcc` or `amdgpu_kernel`.
    Named(&'static str),
}

bitflags::bitflags! {
    /// The attributes of a function or a call that a back end heeds.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u32 {
        const NO_RETURN = 1 << 0;
        const COLD = 1 << 1;
        const RETURNS_TWICE = 1 << 2;
        /// A call that may become a jump.
        const TAIL = 1 << 3;
        /// A call that must become a jump. It has [`Attributes::TAIL`] too.
        const MUST_TAIL = 1 << 4;
        /// `optsize` or `minsize`.
        const OPTIMIZE_SIZE = 1 << 5;
        /// `"frame-pointer"="all"`.
        const FRAME_POINTER = 1 << 6;
        /// `"disable-tail-calls"="true"`.
        const NO_TAIL_CALLS = 1 << 7;
        /// `naked` or `"interrupt"`: the usual prologue would be wrong.
        const SPECIAL_FRAME = 1 << 8;
        /// `nocf_check`: the callee may lack the mark of a branch target.
        const UNMARKED = 1 << 9;
        /// `"frame-pointer"="non-leaf"`, with or without `-no-reserve`.
        const FRAME_POINTER_IF_CALLS = 1 << 10;
        /// `"frame-pointer"="reserved"` or `"non-leaf"`: the register holds nothing else.
        const RESERVES_FRAME_POINTER = 1 << 11;
        /// `"no-jump-tables"="true"`.
        const NO_JUMP_TABLES = 1 << 12;
        /// `noredzone`.
        const NO_RED_ZONE = 1 << 13;
        /// `nounwind`.
        const NO_UNWIND = 1 << 24;
        /// `uwtable`: it has an entry in the unwind tables, even if nothing is thrown through it.
        const UNWIND_TABLE = 1 << 25;
    }
}

/// A function to run before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structor {
    pub priority: u32,
    pub function: GlobalId,
    /// The global that it is for. It runs only if the linker keeps this file's definition of that.
    pub key: Option<GlobalId>,
}
