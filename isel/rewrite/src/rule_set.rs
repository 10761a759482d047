//! What the rules of a `.pat` file offer once they are Rust, and what they ask of their caller.

use crate::{Ir, Operation};
use patsel_core::{FeatureSet, Flags, Op, Type};
use std::fmt;

/// The rules of one `.pat` file, over the IR `I`. Only the `rules!` macro implements it.
///
/// Each function tries the rules of one kind in order, and answers for the first that matches.
pub trait RuleSet<I: Ir> {
    /// Every rule of the file, indexed by [`RuleId`].
    const RULES: &'static [RuleInfo];

    /// Builds what a `Combine` rule gives for `value`. The caller puts it in the value's place.
    fn combine<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<Rewrite<I::Value>>;

    /// Whether any `Combine` has two results.
    #[doc(hidden)]
    const HAS_PAIR_RULES: bool;

    /// Builds what a `Combine` with `both` gives for two operations, of which the first always runs before the other.
    fn combine_pair<C: Context<I> + ?Sized>(
        cx: &mut C,
        pair: [I::Value; 2],
    ) -> Option<Rewrite<[I::Value; 2]>>;

    /// Builds what a `Widen` rule gives for `value`.
    #[doc(hidden)]
    fn widen<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<Rewrite<I::Value>>;

    /// What a `KnownBits` rule says of `value`, cut to its width.
    fn known_bits<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<KnownBits>;

    /// What a `SignBits` rule says of `value`: from 1 to its width.
    fn sign_bits<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<u32>;

    /// What a `DemandedBits` rule says of the operands of `value`, given [`Context::demanded`] of `value`.
    fn demanded_bits<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<Demands>;

    /// The result of `operation` on constants or splats, each given with its type.
    ///
    /// There is none where running it traps or is undefined behaviour, or where its meaning needs floating-point
    /// arithmetic, memory or single lanes. Poison folds to some value.
    fn fold(operation: Operation, operands: &[(Type, u128)]) -> Option<u128>;

    /// Whether the first two operands of `op` may be exchanged.
    fn is_commutable(op: Op) -> bool;

    /// Whether the file declares `op`, and its result follows from its operands, flags and condition alone.
    fn is_pure(op: Op) -> bool;

    /// Whether `op` is pure, or would be but for a trap.
    #[doc(hidden)]
    fn is_arithmetic(op: Op) -> bool;

    /// Whether the operation of `value` has a `Traps` test, and its constant operands do not rule that out.
    fn may_trap(ir: &I, value: I::Value) -> bool;
}

/// What rules ask of their caller. The default answers claim nothing, so they are always right.
///
/// A rule builds only after all its questions are answered, and once it builds it fires.
pub trait Context<I: Ir> {
    /// The function that is matched.
    fn ir(&self) -> &I;

    /// As [`Build::build_constant`](crate::Build::build_constant).
    fn build_constant(&mut self, ty: Type, bits: u128) -> I::Value;

    /// As [`Build::build`](crate::Build::build). A branch's block is not among `operands`.
    fn build(&mut self, root: I::Value, operation: Operation, operands: &[I::Value]) -> I::Value;

    /// As [`Build::build_access`](crate::Build::build_access).
    fn build_access(
        &mut self,
        root: I::Value,
        _matched: I::Value,
        operation: Operation,
        operands: &[I::Value],
    ) -> I::Value {
        self.build(root, operation, operands)
    }

    /// The number of the block of `value`, if that is a phi of two operands which rules may match.
    fn phi_block(&self, _value: I::Value) -> Option<usize> {
        None
    }

    /// As [`Edit::build_phi`](crate::Edit::build_phi). A rule builds its phis before its operations.
    fn build_phi(&mut self, _beside: I::Value, _ty: Type, _inputs: [I::Value; 2]) -> Option<I::Value> {
        None
    }

    /// Whether `load` is neither volatile nor atomic, and nothing may write memory between it and `root`.
    ///
    /// It is asked of each load below the root of a rule that has another load or a store, on either side.
    fn may_move(&mut self, _load: I::Value, _root: I::Value) -> bool {
        false
    }

    /// The bits of `value`, or of all its lanes, that are known.
    fn known_bits(&mut self, _value: I::Value) -> KnownBits {
        KnownBits::UNKNOWN
    }

    /// How many top bits of `value` are equal: from 1 to its width.
    fn sign_bits(&mut self, _value: I::Value) -> u32 {
        1
    }

    /// The bits of `value` that anything depends on, with zeros above its width.
    fn demanded(&mut self, value: I::Value) -> u128 {
        self.ir().ty(value).mask()
    }

    /// A power of two that divides the address which `value` is, or at which it loads or stores.
    fn alignment(&mut self, _value: I::Value) -> u64 {
        1
    }

    /// Whether `value` is a symbol that this module defines for good.
    fn is_local(&mut self, _value: I::Value) -> bool {
        false
    }

    /// The address space that a load or a store is known to be in.
    fn address_space(&mut self, _access: I::Value) -> u8 {
        0
    }

    /// Whether all threads of a wave have the same `value`.
    fn is_uniform(&mut self, _value: I::Value) -> bool {
        false
    }

    /// The subtarget's features, with all that they imply.
    fn features(&self) -> FeatureSet {
        FeatureSet::EMPTY
    }

    /// Whether `rule` is switched on. It is asked once the rule's pattern matches and its guards hold.
    fn is_enabled(&mut self, _rule: RuleId) -> bool {
        true
    }
}

/// A rule's place in [`RuleSet::RULES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub u32);

impl RuleId {
    /// The place, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A rule's name and origin. A record with several forms has an entry for each, all alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleInfo {
    /// The record's name.
    pub name: &'static str,
    /// The class that makes it a rule: `Combine`, `Pat`, `Lower` and so on.
    pub kind: &'static str,
    /// The group that it is switched with; empty if it has none.
    pub group: &'static str,
    /// Where its `def` is, as `file:line:column`.
    pub position: &'static str,
    /// Whether it asks for [`Context::demanded`], and so may change the other bits of its result.
    pub reads_demanded: bool,
}

impl RuleInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        kind: &'static str,
        group: &'static str,
        position: &'static str,
        reads_demanded: bool,
    ) -> RuleInfo {
        RuleInfo { name, kind, group, position, reads_demanded }
    }
}

impl fmt::Display for RuleInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.position)
    }
}

/// A rule that fired, and what it gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rewrite<V> {
    /// The rule.
    pub rule: RuleId,
    /// The replacement: a new value, or one that the rule matched.
    pub value: V,
}

/// The bits of a value that are certain, unless it is poison. Both masks have zeros above its width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: u128,
    /// The bits that are set.
    pub ones: u128,
}

impl KnownBits {
    /// Nothing is known.
    pub const UNKNOWN: KnownBits = KnownBits { zeros: 0, ones: 0 };

    /// All the bits of a constant.
    #[inline]
    pub(crate) fn of_constant<I: Ir>(ir: &I, constant: I::Value) -> KnownBits {
        let ones = ir.constant(constant);
        KnownBits { zeros: !ones & ir.ty(constant).mask(), ones }
    }

    /// How many top bits of a value of type `ty` they show to be equal.
    #[inline]
    pub(crate) fn sign_bits(self, ty: Type) -> u32 {
        let unused = u128::BITS - ty.width().max(1);
        (self.zeros << unused).leading_ones().max((self.ones << unused).leading_ones()).max(1)
    }
}

/// What an operation needs of its operands to get its own demanded bits right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demands {
    masks: [u128; Demands::TRACKED],
    /// The flags that still hold when other bits of the operands change.
    pub keeps: Flags,
}

impl Demands {
    /// Later operands are demanded whole.
    const TRACKED: usize = 3;

    /// The demanded bits of an operand. Those above its width mean nothing.
    #[inline]
    pub fn of_operand(&self, index: usize) -> u128 {
        self.masks.get(index).copied().unwrap_or(u128::MAX)
    }

    /// From a mask for each operand of `root`, in the order of a rule that may have matched them exchanged.
    #[doc(hidden)]
    #[inline]
    pub fn new<I: Ir>(ir: &I, root: I::Value, demanded: &[(I::Value, u128)], keeps: Flags) -> Demands {
        let mut masks = [u128::MAX; Demands::TRACKED];
        for (index, mask) in masks.iter_mut().enumerate().take(demanded.len()) {
            let operand = ir.operand(root, index);
            *mask =
                demanded.iter().filter(|(value, _)| *value == operand).fold(0, |all, (_, mask)| all | mask);
        }
        Demands { masks, keeps }
    }
}
