//! The combines, the transfer functions and the `Widen` rules.

use patsel_rewrite::{Context, Demands, Ir, KnownBits, Op, Operation, Rewrite, RuleInfo, RuleSet, Type};

/// An empty rule set, until the macro can compile `library.pat`.
pub struct Rules;

#[rustfmt::skip]
impl<I: Ir> RuleSet<I> for Rules {
    const RULES: &'static [RuleInfo] = &[];
    fn combine<C: Context<I> + ?Sized>(_: &mut C, _: I::Value) -> Option<Rewrite<I::Value>> { None }
    fn widen<C: Context<I> + ?Sized>(_: &mut C, _: I::Value) -> Option<Rewrite<I::Value>> { None }
    fn known_bits<C: Context<I> + ?Sized>(_: &mut C, _: I::Value) -> Option<KnownBits> { None }
    fn sign_bits<C: Context<I> + ?Sized>(_: &mut C, _: I::Value) -> Option<u32> { None }
    fn demanded_bits<C: Context<I> + ?Sized>(_: &mut C, _: I::Value) -> Option<Demands> { None }
    fn fold(_: Operation, _: &[(Type, u128)]) -> Option<u128> { None }
    fn is_commutable(_: Op) -> bool { false }
    fn is_pure(_: Op) -> bool { false }
}
