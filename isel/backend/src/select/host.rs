//! What selection asks of the rest of the back end.

use patsel_ir::{Function, Result, Value};
use patsel_rewrite::{KnownBits, RuleId};

/// Answers the questions of rules, and hears of those that fire.
pub trait Host {
    /// As [`Context::known_bits`](patsel_rewrite::Context::known_bits).
    fn known_bits(&mut self, function: &Function, value: Value) -> KnownBits;

    /// As [`Context::sign_bits`](patsel_rewrite::Context::sign_bits).
    fn sign_bits(&mut self, function: &Function, value: Value) -> u32;

    /// A power of two that divides the address of a symbol, its offset included.
    fn symbol_alignment(&mut self, function: &Function, symbol: Value) -> u64;

    /// Whether this module defines `symbol` for good.
    fn is_local(&mut self, function: &Function, symbol: Value) -> bool;

    /// As [`Context::is_uniform`](patsel_rewrite::Context::is_uniform).
    fn is_uniform(&mut self, _function: &Function, _value: Value) -> bool {
        false
    }

    /// Whether a `Pat` whose pattern matches is switched on.
    fn is_enabled(&mut self, rule: RuleId) -> bool;

    /// Whether it wants to hear of [`Host::trying`].
    fn is_recording(&self) -> bool {
        false
    }

    /// Hears that rules are about to be tried on `value`, for `root`. They cannot look into `unfoldable`.
    fn trying(&mut self, _function: &Function, _value: Value, _root: Value, _unfoldable: &[Value]) {}

    /// Hears of a `Pat` just before it emits its instructions.
    fn fired(&mut self, rule: RuleId, function: &Function, value: Value);

    /// Replaces `value`, which no `Pat` takes, by legal operations in its place, and gives the replacement.
    /// It adds no blocks, and changes nothing but the uses of `value`.
    fn lower(&mut self, function: &mut Function, value: Value) -> Result<Value>;
}
