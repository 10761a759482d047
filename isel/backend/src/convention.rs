//! Calling conventions: a target says where each value goes, and the engine moves it there.

use crate::{Record, RecordForm};
use patsel_core::Type;
use patsel_ir::{Abi, Align, Convention, Parameter};
use patsel_machine::{PhysReg, Tables};
use smallvec::SmallVec;

/// Where the arguments and results of a subtarget's functions go.
///
/// Both methods are called for each value in turn. They give it one place, or several of one type, low
/// bits first. A place may have the value's type, another type of its size, or a wider integer type, to
/// which it is extended as its attributes ask. A float may also lie in a wider float's place, below ones.
pub trait CallingConvention: Send + Sync {
    /// Places an argument.
    fn argument(&self, argument: &Argument, places: &mut Assigner);

    /// Places a result. If any goes on the stack or is indirect, all are returned through a hidden
    /// first argument instead.
    fn result(&self, result: &Argument, places: &mut Assigner);

    /// What stands for a C struct or union among the named arguments, after the parameters `earlier`, which have
    /// taken `places`. `None` refuses it. Only the builder asks: a C front end decides this before it writes LLVM IR.
    fn record_argument(
        &self,
        _record: &Record,
        _earlier: &[Parameter],
        _places: &Assigner,
    ) -> Option<RecordForm> {
        None
    }

    /// What stands for a C struct or union that is returned. `places` holds nothing yet.
    fn record_result(&self, _record: &Record, _places: &Assigner) -> Option<RecordForm> {
        None
    }

    /// The type of the pieces into which the bits of `vector` are cut, the last one padded. That is a number, or a
    /// longer vector of the same lanes. It may also be a vector of as many wider integers, to which `vector` is
    /// extended. With `None`, it goes as the registers hold it, or else lane by lane.
    fn vector_piece(&self, _vector: Type) -> Option<Type> {
        None
    }

    /// The registers in which unnamed arguments may arrive. Those that the named ones leave free are
    /// stored just below the stack arguments, so that a `va_list` is a pointer into both.
    fn variadic_registers(&self) -> &[PhysReg] {
        &[]
    }

    /// What a `va_list` is. [`CallingConvention::variadic_registers`] serves only one that is a pointer.
    fn variadic_list(&self) -> VariadicList {
        VariadicList::Pointer
    }

    /// A register in which the caller of a variadic function passes a number, and that number, once all the
    /// arguments have their `places`. On x86-64 it counts the vector registers among them.
    fn variadic_count(&self, _places: &Assigner) -> Option<(PhysReg, u32)> {
        None
    }

    /// The register in which a function that leaves its result in memory gives that address back.
    fn returned_address(&self) -> Option<PhysReg> {
        None
    }

    /// Whether it knows a convention other than C's, such as `amdgpu_kernel`.
    fn knows(&self, _convention: &str) -> bool {
        false
    }

    /// The convention of the run-time library's function `name`.
    fn of_library(&self, _name: &str) -> Convention {
        Convention::C
    }

    /// The register that tells a thread its place in its launch, if the convention has one.
    fn coordinate(&self, _convention: Convention, _coordinate: patsel_ir::Coordinate) -> Option<PhysReg> {
        None
    }

    /// How a coordinate follows from what its register holds.
    fn coordinate_form(&self, _convention: Convention, _coordinate: patsel_ir::Coordinate) -> CoordinateForm {
        CoordinateForm::Whole
    }

    /// Whether functions can call others.
    fn has_calls(&self) -> bool {
        true
    }
}

/// What a `va_list` is. A structure reads integers and floats apart, from an area in which the callee stores the
/// argument registers, and turns to the stack when those are used up. Its offsets have 32 bits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum VariadicList {
    /// The address of the next argument.
    Pointer,
    /// As on x86-64: the offsets of the next integer and of the next float from the start of the area, the address
    /// of the next argument on the stack, and that of the area.
    FromStart(VariadicRegisters),
    /// As on AArch64: the address of the next argument on the stack, those of the ends of the integers and of the
    /// floats, and the offset from each. An integer of two words starts at an even register.
    FromEnd(VariadicRegisters),
}

/// The registers in which arguments arrive, in their order.
#[derive(Clone, Copy, Debug)]
pub struct VariadicRegisters {
    /// Each is stored in a word.
    pub integers: &'static [PhysReg],
    /// They bring vectors too, and each is stored in 16 bytes.
    pub floats: &'static [PhysReg],
    /// A type that fills one of `floats`.
    pub float: Type,
}

/// How a coordinate follows from what its register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CoordinateForm {
    /// It is all of that.
    Whole,
    /// It shares the register with others.
    Bits {
        /// Its lowest bit.
        first: u8,
        /// How many bits it has.
        count: u8,
    },
    /// The register points to the function's arguments, and the coordinate is the next aligned address after them.
    PastArguments(Align),
}

/// A value that is passed or returned. Aggregates, and vectors that no register holds, come member by member.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// A number or a vector. A pointer is an integer, and an integer's width is 1 or a power of two from 8.
    pub ty: Type,
    /// Its attributes. A `byval` argument is either [indirect](Assigner::indirect), or its bytes are
    /// placed: some words in registers, then the rest as one place on the stack.
    pub abi: Abi,
    /// The alignment of its type. LLVM does not heed that of an aggregate as a whole.
    pub align: Align,
    /// Whether it stands in the `...` of a variadic call.
    pub is_unnamed: bool,
    /// Its place in its aggregate; 0 if it is in none.
    pub member: u32,
    /// How many members that aggregate has; 1 if it is in none.
    pub members: u32,
    /// Whether the members of its aggregate all have one type.
    pub is_homogeneous: bool,
    /// Whether its aggregate is an array.
    pub is_array: bool,
    /// The vector that it is, or is a lane or a [piece](CallingConvention::vector_piece) of.
    pub vector: Option<Type>,
    pub(crate) extent: Extent,
}

/// How the whole parameter would lie in memory, and where in it the part would be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: Align,
    pub offset: u64,
}

/// Where one piece of a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(PhysReg),
    Stack(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub ty: Type,
    pub location: Location,
}

impl Place {
    pub fn register(&self) -> Option<PhysReg> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }
}

/// Hands out the registers and the stack of one call.
pub struct Assigner {
    /// The convention that the function or the call names.
    pub convention: Convention,
    /// Whether the function takes `...`.
    pub is_variadic: bool,
    tables: &'static Tables,
    /// A bit for each register unit.
    taken: [u64; 8],
    pub(crate) stack_size: u32,
    /// The largest alignment of a place on the stack.
    pub(crate) stack_align: u32,
    pub(crate) stack_base: Option<PhysReg>,
    pub(crate) stack_registers: &'static [PhysReg],
    pub(crate) is_indirect: bool,
    pub(crate) places: SmallVec<[Place; 8]>,
}

impl Assigner {
    pub(crate) fn new(tables: &'static Tables, convention: Convention, is_variadic: bool) -> Assigner {
        let (taken, stack_size, stack_align, stack_base, is_indirect, places) = Default::default();
        Assigner {
            convention,
            is_variadic,
            tables,
            taken,
            stack_size,
            stack_align,
            stack_base,
            stack_registers: &[],
            is_indirect,
            places,
        }
    }

    /// Whether neither `register` nor any that overlaps it has been given out or skipped.
    pub fn is_free(&self, register: PhysReg) -> bool {
        let mut units = self.tables.register(register).units.iter();
        units.all(|&unit| self.taken[usize::from(unit) / 64] >> (unit % 64) & 1 == 0)
    }

    /// Where in `registers` the first run of `count` free ones starts.
    pub fn find(&self, registers: &[PhysReg], count: usize) -> Option<usize> {
        registers.windows(count.max(1)).position(|run| run.iter().all(|&register| self.is_free(register)))
    }

    /// The register of the last piece that was placed, unless that went on the stack.
    pub fn previous_register(&self) -> Option<PhysReg> {
        self.places.last()?.register()
    }

    /// Leaves `registers` unused from now on.
    pub fn skip(&mut self, registers: &[PhysReg]) {
        for &unit in registers.iter().flat_map(|&register| self.tables.register(register).units) {
            self.taken[usize::from(unit) / 64] |= 1 << (unit % 64);
        }
    }

    /// Skips registers until the first free one is at a multiple of `count` in `registers`.
    pub fn align(&mut self, registers: &[PhysReg], count: usize) {
        if let Some(first) = self.find(registers, 1) {
            self.skip(&registers[first..first.next_multiple_of(count.max(1)).min(registers.len())]);
        }
    }

    /// Puts a piece of type `ty` in the first free one of `registers`, or answers `false`.
    pub fn register(&mut self, ty: Type, registers: &[PhysReg]) -> bool {
        let Some(first) = self.find(registers, 1) else { return false };
        self.skip(&registers[first..=first]);
        self.places.push(Place { ty, location: Location::Register(registers[first]) });
        true
    }

    /// Puts a piece of type `ty` on the stack, in `size` bytes at the next multiple of `align`. If that is more than
    /// the stack pointer has, the caller aligns it for the call.
    pub fn stack(&mut self, ty: Type, size: u32, align: u32) {
        let offset = self.stack_size.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
        self.stack_size = offset.saturating_add(size);
        self.stack_align = self.stack_align.max(align);
        self.places.push(Place { ty, location: Location::Stack(offset) });
    }

    /// Puts an argument on the stack as if the parameters were the fields of a struct.
    pub fn field(&mut self, argument: &Argument) {
        if let Some(size) = argument.abi.byref.or(argument.abi.byval) {
            return self.stack(argument.ty, size, argument.abi.align.bytes().try_into().unwrap_or(u32::MAX));
        }
        let Extent { size, align, offset } = argument.extent;
        let [size, align, offset] =
            [size, align.bytes(), offset].map(|bytes| bytes.try_into().unwrap_or(u32::MAX));
        let ty = if argument.ty == Type::I1 { Type::I8 } else { argument.ty };
        if offset == 0 {
            return self.stack(ty, size, align);
        }
        self.places
            .push(Place { ty, location: Location::Stack((self.stack_size - size).saturating_add(offset)) });
    }

    /// Puts a value of type `ty` in as many pieces of type `word` as it needs: in `registers` while they
    /// last, then on the stack. If all of it goes there, it is aligned to `align` bytes.
    pub fn words(&mut self, ty: Type, word: Type, registers: &[PhysReg], align: u32) {
        let size = word.size() / 8;
        for index in 0..ty.size().div_ceil(word.size()) {
            if !self.register(word, registers) {
                self.stack(word, size, if index == 0 { align.max(size) } else { size });
            }
        }
    }

    /// Passes the address of a copy of the value. The next place is that address's.
    pub fn indirect(&mut self) {
        self.is_indirect = true;
    }

    /// How many pieces have been placed so far.
    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The bytes of stack given out so far.
    pub fn stack_size(&self) -> u32 {
        self.stack_size
    }

    /// Makes stack places relative to the address that arrives in `base`, as a kernel's arguments are.
    pub fn set_stack_base(&mut self, base: PhysReg) {
        self.skip(&[base]);
        self.stack_base = Some(base);
    }

    /// Makes stack places lie in these reserved registers, a word in each, as a kernel's arguments do in a constant
    /// buffer. A function whose arguments need more is refused.
    pub fn set_stack_registers(&mut self, words: &'static [PhysReg]) {
        self.stack_registers = words;
    }
}
