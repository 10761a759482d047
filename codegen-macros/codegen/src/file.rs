//! All the code for one `.pat` file.

use patsel_meaning::{Expr, Fact, Input};
use patsel_patterns::model::{NodeKind, Operation, Rule, RuleKind};

use crate::code::{Code, code};
use crate::generator::{Generator, number};
use crate::target::Files;
use crate::{fold, hooks, rewrite, target};

/// What is in the generated module.
pub fn items(generator: &Generator, files: &Files) -> Code {
    let combines = rewrite::functions(generator, RuleKind::Combine, "combine");
    let rule_set = rule_set(generator);
    let target = generator.program.target.as_ref().map(|target| target::items(generator, target, files));
    let (operations, hooks, rules) =
        (declared_operations(generator), hooks::declaration(generator), rule_table(generator));
    let shared = generator.shared_items();
    code! {
        /// The rules of the `.pat` file.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Rules;

        #operations
        #hooks
        #rule_set
        #target
        #combines
        #rules
        #shared
    }
}

fn declared_operations(generator: &Generator) -> Code {
    let constants = generator.names.operations.iter().map(|(&op, name)| {
        let operation = generator.program.operation(op);
        let (doc, index) =
            (format!(" Declared at {}.", generator.position(operation.span)), number(op.index()));
        code!(#[doc = #doc] pub const #name: super::Op = super::Op::from_index(#index);)
    });
    code! {
        /// The operations that the `.pat` file declares.
        pub mod op { #(#constants)* }
    }
}

fn rule_table(generator: &Generator) -> Code {
    let rules = generator.program.rules.values().iter().map(|rule| {
        let (name, kind, group) =
            (&rule.name, format!("{:?}", rule.kind), rule.group.as_deref().unwrap_or_default());
        let (position, reads_demanded) = (generator.position(rule.origin.span), reads_demanded(rule));
        code!(RuleInfo::new(#name, #kind, #group, #position, #reads_demanded))
    });
    code!(static RULES: &[RuleInfo] = &[#(#rules),*];)
}

fn reads_demanded(rule: &Rule) -> bool {
    let reads =
        |expr: &Expr| expr.inputs().iter().any(|input| matches!(input, Input::Fact(Fact::Demanded, _)));
    rule.guards.iter().any(reads)
        || rule.right().any(|(_, node)| match &node.kind {
            NodeKind::Computed(expr) | NodeKind::ComputedCond(expr) | NodeKind::Immediate(expr) => {
                reads(expr)
            }
            NodeKind::Op(node) => node.flags_if.iter().any(|(_, when)| reads(when)),
            _ => false,
        })
}

fn rule_set(generator: &Generator) -> Code {
    let is_among = |chosen: fn(&Operation) -> bool| {
        let operations = generator.program.operations.iter().filter(|(_, operation)| chosen(operation));
        let ops: Vec<Code> = operations.map(|(op, _)| generator.op(op)).collect();
        if ops.is_empty() { code!(false) } else { code!(matches!(op, #(#ops)|*)) }
    };
    let (is_commutable, is_pure) =
        (is_among(|operation| operation.is_commutable), is_among(Operation::is_pure));
    let (is_arithmetic, may_trap) = (is_among(Operation::is_arithmetic), fold::may_trap(generator));
    let functions = [
        rewrite::functions(generator, RuleKind::Widen, "widen"),
        rewrite::functions(generator, RuleKind::KnownBits, "known_bits"),
        rewrite::functions(generator, RuleKind::SignBits, "sign_bits"),
        rewrite::functions(generator, RuleKind::DemandedBits, "demanded_bits"),
        rewrite::pair_functions(generator),
        fold::functions(generator),
    ];
    let program = generator.program;
    let has_pair_rules = program.rules.values().iter().any(|rule| rule.two_results(program).is_some());
    let bound = hooks::bound(generator);
    let rewrite = code!(Rewrite<I::Value>);
    let names = [code!(combine), code!(widen), code!(known_bits), code!(sign_bits), code!(demanded_bits)];
    let answers = [rewrite.clone(), rewrite, code!(KnownBits), code!(u32), code!(Demands)];
    code! {
        impl<I: Ir> RuleSet<I> for Rules #bound {
            const RULES: &'static [RuleInfo] = RULES;
            const HAS_PAIR_RULES: bool = #has_pair_rules;

            #[inline]
            fn combine_pair<C: Context<I> + ?Sized>(cx: &mut C, pair: [I::Value; 2]) -> Option<Rewrite<[I::Value; 2]>> {
                combine_pair::<I, C>(cx, pair)
            }

            #(
                #[inline]
                fn #names<C: Context<I> + ?Sized>(cx: &mut C, value: I::Value) -> Option<#answers> {
                    #names::<I, C>(cx, value)
                }
            )*

            #[inline]
            fn fold(operation: Operation, operands: &[(Type, u128)]) -> Option<u128> { fold(operation, operands) }

            #[inline]
            fn is_commutable(op: Op) -> bool { #is_commutable }

            #[inline]
            fn is_pure(op: Op) -> bool { #is_pure }

            #[inline]
            fn is_arithmetic(op: Op) -> bool { #is_arithmetic }

            #[inline]
            fn may_trap(ir: &I, value: I::Value) -> bool { #may_trap }
        }

        #(#functions)*
    }
}
