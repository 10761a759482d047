use std::fmt;

/// A generic operation: one that the built-in `.pat` files declare, or one that yours do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u16);

macro_rules! built_in_ops {
    ($($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant),* }

        impl Op {
            $(
                #[doc = concat!("The operation `", $name, "`.")]
                pub const $constant: Op = Op(Number::$constant as u16);
            )*
        }

        const NAMES: &[&str] = &[$($name),*];
    };
}

// The meanings are in `std.pat` and `lowering.pat`. The numbers are here so that an IR can name an
// operation without running the rule compiler.
built_in_ops! {
    ADD "add" SUB "sub" MUL "mul" UDIV "udiv" SDIV "sdiv" UREM "urem" SREM "srem"
    AND "and" OR "or" XOR "xor" SHL "shl" LSHR "lshr" ASHR "ashr" FSHL "fshl" FSHR "fshr"
    SMIN "smin" SMAX "smax" UMIN "umin" UMAX "umax" ABS "abs" UCMP "ucmp" SCMP "scmp"
    UADD_SAT "uadd_sat" SADD_SAT "sadd_sat" USUB_SAT "usub_sat" SSUB_SAT "ssub_sat"
    USHL_SAT "ushl_sat" SSHL_SAT "sshl_sat" MULHU "mulhu" MULHS "mulhs"
    UADD_OVERFLOW "uadd_overflow" SADD_OVERFLOW "sadd_overflow" USUB_OVERFLOW "usub_overflow"
    SSUB_OVERFLOW "ssub_overflow" UMUL_OVERFLOW "umul_overflow" SMUL_OVERFLOW "smul_overflow"
    CTLZ "ctlz" CTTZ "cttz" CTPOP "ctpop" BSWAP "bswap" BITREVERSE "bitreverse"
    ICMP "icmp" SELECT "select" FREEZE "freeze" TRUNC "trunc" ZEXT "zext" SEXT "sext" BITCAST "bitcast"

    FADD "fadd" FSUB "fsub" FMUL "fmul" FDIV "fdiv" FREM "frem" FNEG "fneg" FABS "fabs"
    COPYSIGN "copysign" SQRT "sqrt" FMA "fma" MINNUM "minnum" MAXNUM "maxnum" FCMP "fcmp"
    FPTRUNC "fptrunc" FPEXT "fpext" FPTOSI "fptosi" FPTOUI "fptoui" SITOFP "sitofp" UITOFP "uitofp"

    SPLAT_VECTOR "splat_vector" EXTRACTELEMENT "extractelement" INSERTELEMENT "insertelement"

    SELECT_WHOLE "select_whole" PAIR "pair" LOW_HALF "low_half" HIGH_HALF "high_half"
    LOAD "load" STORE "store"
    BR "br" BR_IF "br_if" BR_INDIRECT "br_indirect" CALL "call" TAIL_CALL "tail_call" RET "ret" TRAP "trap"

    CONSTANT "imm" SYMBOL "symbol" FRAME_SLOT "frame_slot"
}

const FIRST_HOST: u16 = 256;
const FIRST_DECLARED: u16 = 512;

impl Op {
    /// What an IR answers for a value that rules may bind but not look into: an argument, a phi.
    pub const OPAQUE: Op = Op::host(0);

    /// An operation of the host IR's own. No rule matches it.
    #[inline]
    pub const fn host(number: u8) -> Op {
        Op(FIRST_HOST + number as u16)
    }

    /// The operation that a user's `.pat` file declares in place `number`.
    #[doc(hidden)]
    #[inline]
    pub const fn declared(number: u16) -> Op {
        Op(FIRST_DECLARED + number)
    }

    /// The built-in operation that `.pat` files call `name`.
    pub fn named(name: &str) -> Option<Op> {
        NAMES.iter().position(|known| *known == name).map(|number| Op(number as u16))
    }

    /// The name of a built-in operation.
    pub fn name(self) -> Option<&'static str> {
        NAMES.get(self.index()).copied()
    }

    /// Every built-in operation.
    #[doc(hidden)]
    pub fn built_in() -> impl Iterator<Item = Op> {
        (0..NAMES.len() as u16).map(Op)
    }

    /// A small number for indexing tables. It may change between releases.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_index(index: usize) -> Op {
        Op(index as u16)
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "op{}", self.0),
        }
    }
}
