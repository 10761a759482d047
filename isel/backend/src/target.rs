//! What a target's Rust supplies, beside what the macro makes of its `.pat` files.

use crate::Summary;
use crate::select::Description;
use crate::{CallingConvention, Dialect, Vocabulary};
use patsel_core::{FeatureSet, Type};
use patsel_machine::{FrameRules, Function, PhysReg};
use patsel_object::{InstructionSet, ObjectFormat};

/// A family of processors.
///
/// If its rules declare a feature named `pic`, the engine sets it for position-independent code. It asks for a code
/// model other than the small one in the same way, by a feature such as `code-model-medium`.
pub trait Target: Sync {
    /// What the macro made of its rules.
    fn description(&self) -> &'static Description;

    /// The triples that it compiles for.
    fn architectures(&self) -> &[Architecture];

    /// Where arguments and results go. The error says why the configuration cannot be used.
    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String>;

    /// The roles of registers, and the code that makes a frame.
    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules>;

    /// The names that it knows beyond its rules' own. Without this, a processor or a feature that a function's
    /// attributes name and the rules lack is passed over.
    fn vocabulary(&self) -> Option<Vocabulary> {
        None
    }

    /// The features that a module flag of its own stands for, as an attribute would list them. They serve the top of
    /// the file, and functions that list none. `None` if it does not know the flag.
    fn features_of_flag(&self, _name: &str, _value: &str) -> Option<String> {
        None
    }

    /// The features that a triple adds to those of the processor `cpu`, as `--mattr` takes them. Unlike an
    /// architecture's own, options and attributes may switch them off.
    fn default_features(&self, _triple: &str, _cpu: &str) -> &'static str {
        ""
    }

    /// Features that follow from a function's convention and type, as `--mattr` takes them.
    fn features_of(&self, _signature: &patsel_ir::Signature) -> &'static str {
        ""
    }

    /// What the processor allows and prefers.
    fn tuning(&self, _configuration: &Configuration) -> Tuning {
        Tuning::default()
    }

    /// How its assembler differs from others.
    fn syntax(&self) -> Syntax {
        Syntax::default()
    }

    /// How its inline assembly is written. Without this, only empty inline assembly is taken.
    fn dialect(&self, _configuration: &Configuration) -> Option<Dialect> {
        None
    }

    /// What its ELF files say besides code. Without this, or without encodings, it compiles only to assembly.
    /// The configuration has every feature that some function has.
    fn object_format(&self, _configuration: &Configuration) -> Option<ObjectFormat> {
        None
    }

    /// If this program runs on one of its processors, the features of that one, as `--mattr` takes them.
    /// The JIT compiles for the target that answers.
    fn host_features(&self) -> Option<String> {
        None
    }

    /// Directives for the top of a file. The configuration has every feature that some function has.
    fn file_start(&self, _configuration: &Configuration) -> String {
        String::new()
    }

    /// Directives to go before and after a function's instructions, which stop the assembler from using a feature
    /// that only other functions of the `file` have.
    fn function_brackets(&self, _own: &Configuration, _file: &Configuration) -> (&'static str, &'static str) {
        ("", "")
    }

    /// The instruction set of a function, if assemblers and linkers must be told. `file` has the features of all the
    /// functions.
    fn instruction_set(
        &self,
        _own: &Configuration,
        _file: &Configuration,
    ) -> Option<&'static InstructionSet> {
        None
    }

    /// Directives to follow the function whose label is `name`.
    fn function_end(&self, _configuration: &Configuration, _name: &str, _code: &Function) -> String {
        String::new()
    }

    /// What [`Target::file_end`] is to say of a function, if anything.
    fn function_note(&self, _configuration: &Configuration, _function: Summary) -> Option<String> {
        None
    }

    /// Directives for the bottom of a file, given the notes of its functions in their order.
    fn file_end(&self, _configuration: &Configuration, _notes: &[String]) -> String {
        String::new()
    }
}

/// The first part of a triple, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub struct Architecture {
    /// Its spellings, the usual one first. A final `*` stands for any ending.
    pub names: &'static [&'static str],
    /// The data layout of a module that has none, in LLVM's notation.
    pub data_layout: &'static str,
    /// The processor when none is named.
    pub cpu: &'static str,
    /// Features that are set last, whatever else is asked for, as `--mattr` takes them.
    pub features: &'static str,
}

/// One subtarget, as the flags and a function's attributes describe it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Configuration {
    /// The whole triple.
    pub triple: String,
    /// The triple's environment without its version, such as `gnueabihf` or `android`. It is empty if there is none.
    pub environment: String,
    /// The processor's name, which may be an alias.
    pub cpu: String,
    /// Its features, with all that they imply.
    pub features: FeatureSet,
    /// The ABI that `--target-abi` or the module names.
    pub abi: Option<String>,
    /// What `--float-abi` asks for.
    pub float_abi: Option<FloatAbi>,
    /// Whether the code may be loaded anywhere.
    pub relocation_model: RelocationModel,
    /// What the options give every function.
    pub(crate) attributes: patsel_ir::Attributes,
    /// Whether the code is for the JIT, so that what the module does not define may be at any distance.
    pub(crate) in_memory: bool,
}

/// Where floats are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatAbi {
    /// As integers are.
    Soft,
    /// In float registers.
    Hard,
}

/// How code finds the addresses of symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// The linker knows them all.
    #[default]
    Static,
    /// By their distance from the code, or from the global offset table.
    Pic,
}

/// What a processor allows and prefers. Start from the default, which suits a small RISC machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The widest integer, in bits, that may be loaded and stored at any address.
    pub unaligned_integers: u32,
    /// Wider integers that may be loaded from any address, though not stored.
    pub unaligned_loads: &'static [Type],
    /// Whether a vector that a register holds may be loaded and stored at any address.
    pub unaligned_vectors: bool,
    /// The alignment, in bytes, that is enough for a scalar of any size.
    pub enough_alignment: u32,
    /// The most stores that replace a call of `memcpy` or `memset`.
    pub inline_stores: u32,
    /// The fewest cases of a switch that are worth a jump table.
    pub jump_table_cases: u32,
    /// Whether a jump table of addresses is read through `table_entry`, so that a rule can put it in the code.
    pub inline_jump_tables: bool,
    /// A vector by which memory at any alignment is copied or cleared, where a register holds it.
    pub copy_vector: Option<Type>,
    /// Whether a branch on the `and` or the `or` of two conditions becomes a branch on each.
    pub splits_conditions: bool,
    /// Whether two compares of integers stay one branch all the same, since the second can depend on the first.
    pub chains_compares: bool,
    /// Whether a branch compares two registers by itself. If not, a test against zero is taken to be the cheaper.
    pub branches_compare: bool,
    /// Whether a `Fuse` rule makes one instruction of a subtraction and the compare of its operands.
    pub subtraction_compares: bool,
    /// Whether a call in tail position may become a jump.
    pub tail_calls: bool,
    /// Whether a call through a pointer may, though it is not `musttail`.
    pub indirect_tail_calls: bool,
    /// Whether a call of a weak function that may be absent may.
    pub weak_tail_calls: bool,
    /// The C library's `long double`. Unless it is `fp128`, the library has no functions on that.
    pub long_double: Type,
    /// The bits in the signed offset of a load or a store.
    pub offset_bits: u32,
    /// Whether an access to a type can add to its base a second register, shifted left by so many bits.
    pub takes_index: fn(Type, u32) -> bool,
    /// Whether it can then add an offset too.
    pub offset_with_index: bool,
    /// An access can add to its base register a step of fewer bytes than this, by the target's `Fuse` rules.
    pub post_increment_reach: u32,
    /// Unless 0, small variables are laid out in groups of at most so many bytes, each found from one register.
    pub anchor_reach: u32,
    /// How far from its base, in bytes, one instruction loads or stores two words. Unless this is 0, accesses to
    /// neighbouring words are joined into one of an integer twice as wide, for which there should be rules.
    pub pair_reach: u32,
    /// The bits in the signed offset that a relocation may add to a symbol.
    pub symbol_offset_bits: u32,
    /// Whether static code finds symbols by their distance from itself, and so cannot find an absent weak one.
    pub relative_symbols: bool,
    /// Whether the assembler takes more than a bare name as the target of a call. If not, it goes through a register.
    pub calls_quoted_names: bool,
    /// The register that points to the thread's variables, if there is one.
    pub thread_pointer: Option<PhysReg>,
    /// Where the stack protector's secret is, from the thread pointer. Without this it is `__stack_chk_guard`.
    pub stack_guard_offset: Option<i32>,
    /// Whether other threads see plain loads and stores soon enough to build atomic operations from them.
    pub has_atomics: bool,
    /// Whether other threads see plain accesses in their order, except that a load may pass an earlier store.
    pub keeps_memory_order: bool,
    /// Whether the rules for atomic updates order no other access, so that ordered ones need fences around them.
    pub relaxed_updates: bool,
    /// The most bits that an atomic operation takes without a lock, if not those of a pointer. Wider ones call the
    /// `__atomic_` functions. For others, what no rule takes calls the `__sync_` functions.
    pub atomic_bits: Option<u32>,
    /// The address spaces, below 16, that loads and stores reach, if they are not all one memory.
    pub address_spaces: Option<&'static [u8]>,
    /// Those of them in which one address may be a different place for each lane of a wave.
    pub per_lane_spaces: &'static [u8],
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            unaligned_integers: 8,
            unaligned_loads: &[],
            unaligned_vectors: false,
            enough_alignment: 8,
            inline_stores: 8,
            jump_table_cases: 5,
            inline_jump_tables: false,
            copy_vector: None,
            splits_conditions: false,
            chains_compares: false,
            branches_compare: false,
            subtraction_compares: false,
            tail_calls: true,
            indirect_tail_calls: true,
            weak_tail_calls: true,
            long_double: Type::F128,
            offset_bits: 12,
            takes_index: |_, _| false,
            offset_with_index: false,
            post_increment_reach: 0,
            anchor_reach: 0,
            pair_reach: 0,
            symbol_offset_bits: 25,
            relative_symbols: false,
            calls_quoted_names: true,
            thread_pointer: None,
            stack_guard_offset: None,
            has_atomics: true,
            keeps_memory_order: false,
            relaxed_updates: false,
            atomic_bits: None,
            address_spaces: None,
            per_lane_spaces: &[],
        }
    }
}

/// How an ELF assembler differs from others. Start from the default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Syntax {
    /// What stands before `function` in `.type`, and before `progbits`.
    pub type_prefix: char,
    /// The least alignment of a function, in bytes.
    pub function_align: u32,
    /// Whether an instruction would take a symbol of this name for a register, unless it is in quotes.
    pub is_register_name: fn(&str) -> bool,
    /// Whether some assembler misreads this name in an instruction, even in quotes, given whether the instruction has a
    /// specifier such as `@GOTPCREL`.
    pub is_misread: fn(&str, bool) -> bool,
}

impl Default for Syntax {
    fn default() -> Syntax {
        Syntax { type_prefix: '@', function_align: 4, is_register_name: |_| false, is_misread: |_, _| false }
    }
}
