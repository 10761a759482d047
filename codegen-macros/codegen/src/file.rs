//! All the code for one `.pat` file.

use patsel_meaning::{Expr, Fact, Input};
use patsel_patterns::model::{NodeKind, Operation, Rule, RuleKind};
use proc_macro2::TokenStream;
use quote::quote;

use crate::generator::{Generator, number};
use crate::target::Files;
use crate::{fold, hooks, rewrite, target};

/// `runtime` is the crate that the code runs on.
pub fn items(generator: &Generator, runtime: &TokenStream, files: &Files) -> TokenStream {
    let combines = rewrite::functions(generator, RuleKind::Combine, "combine");
    let rule_set = rule_set(generator);
    let target = generator.program.target.as_ref().map(|target| target::items(generator, target, files));
    let required = generator.program.target.as_ref().map(|target| match target.is_standalone {
        true => quote!(#runtime::__require_select!();),
        false => quote!(#runtime::__require_backend!();),
    });
    let (operations, hooks, rules) =
        (declared_operations(generator), hooks::declaration(generator), rule_table(generator));
    let shared = generator.shared_items();
    quote! {
        #required

        #[allow(unused_imports)]
        pub use generated_rules::*;

        #[allow(
            unused, nonstandard_style, unreachable_pub, unreachable_code, unused_qualifications, trivial_numeric_casts,
            irrefutable_let_patterns, unused_comparisons, clippy::all, clippy::pedantic, clippy::nursery
        )]
        mod generated_rules {
            use #runtime::__private::*;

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
}

fn declared_operations(generator: &Generator) -> TokenStream {
    let constants = generator.names.operations.iter().map(|(&op, name)| {
        let operation = generator.program.operation(op);
        let (doc, index) =
            (format!(" Declared at {}.", generator.position(operation.span)), number(op.index()));
        quote!(#[doc = #doc] pub const #name: super::Op = super::Op::from_index(#index);)
    });
    quote! {
        /// The operations that the `.pat` file declares.
        pub mod op { #(#constants)* }
    }
}

fn rule_table(generator: &Generator) -> TokenStream {
    let rules = generator.program.rules.values().iter().map(|rule| {
        let (name, kind, group) =
            (&rule.name, format!("{:?}", rule.kind), rule.group.as_deref().unwrap_or_default());
        let (position, reads_demanded) = (generator.position(rule.origin.span), reads_demanded(rule));
        quote!(RuleInfo::new(#name, #kind, #group, #position, #reads_demanded))
    });
    quote!(static RULES: &[RuleInfo] = &[#(#rules),*];)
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

fn rule_set(generator: &Generator) -> TokenStream {
    let is_among = |chosen: fn(&Operation) -> bool| {
        let operations = generator.program.operations.iter().filter(|(_, operation)| chosen(operation));
        let ops: Vec<TokenStream> = operations.map(|(op, _)| generator.op(op)).collect();
        if ops.is_empty() { quote!(false) } else { quote!(matches!(op, #(#ops)|*)) }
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
    let rewrite = quote!(Rewrite<I::Value>);
    let names =
        [quote!(combine), quote!(widen), quote!(known_bits), quote!(sign_bits), quote!(demanded_bits)];
    let answers = [rewrite.clone(), rewrite, quote!(KnownBits), quote!(u32), quote!(Demands)];
    quote! {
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
