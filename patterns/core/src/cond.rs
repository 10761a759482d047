use std::fmt;

/// The condition of a compare.
///
/// It is a set of outcomes: 1 equal, 2 greater, 4 less, and 8 unordered, which for integers means
/// unsigned. 16 marks the conditions that only integers have. Expressions in `.pat` see that number.
///
/// ```
/// # use patsel_core::Cond;
/// assert_eq!(Cond::named("slt").map(Cond::swapped), Some(Cond::SGT));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(u8);

macro_rules! conditions {
    ($($constant:ident $name:literal $bits:literal)*) => {
        impl Cond {
            $(
                #[doc = concat!("The condition `", $name, "`.")]
                pub const $constant: Cond = Cond($bits);
            )*
        }

        const NAMES: &[(Cond, &str)] = &[$((Cond::$constant, $name)),*];
    };
}

conditions! {
    FALSE "false" 0 OEQ "oeq" 1 OGT "ogt" 2 OGE "oge" 3 OLT "olt" 4 OLE "ole" 5 ONE "one" 6 ORD "ord" 7
    UNO "uno" 8 UEQ "ueq" 9 UGT "ugt" 10 UGE "uge" 11 ULT "ult" 12 ULE "ule" 13 UNE "une" 14 TRUE "true" 15
    EQ "eq" 17 SGT "sgt" 18 SGE "sge" 19 SLT "slt" 20 SLE "sle" 21 NE "ne" 22
}

impl Cond {
    /// The conditions of `icmp`.
    pub const INTEGER: [Cond; 10] = [
        Cond::EQ,
        Cond::NE,
        Cond::ULT,
        Cond::ULE,
        Cond::UGT,
        Cond::UGE,
        Cond::SLT,
        Cond::SLE,
        Cond::SGT,
        Cond::SGE,
    ];

    /// The conditions of `fcmp`.
    pub const FLOAT: [Cond; 16] = {
        let mut all = [Cond::FALSE; 16];
        let mut bits = 0;
        while bits < all.len() {
            all[bits] = Cond(bits as u8);
            bits += 1;
        }
        all
    };

    /// The condition that gives the same answer with the operands exchanged.
    #[inline]
    pub const fn swapped(self) -> Cond {
        Cond(self.0 & !6 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }

    /// The condition that LLVM IR calls `name`.
    pub fn named(name: &str) -> Option<Cond> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(cond, _)| *cond)
    }

    /// The name that LLVM IR gives this condition.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(cond, _)| *cond == self).map_or("invalid", |(_, name)| name)
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u8 {
        self.0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u8) -> Cond {
        Cond(bits)
    }
}

impl fmt::Debug for Cond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
