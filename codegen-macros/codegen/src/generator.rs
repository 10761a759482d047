//! What all parts of one file's code share: names, and the items that several rules refer to.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
use patsel_patterns::model::{Condition, ModeSet, Program, RuleId};
use patsel_tablegen::{Sources, Span};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::names::Names;

pub struct Generator<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub names: Names,
    pub reader: Reader,
    types: RefCell<BTreeSet<Type>>,
    conditions: RefCell<BTreeMap<Condition, usize>>,
    /// By the length of a row, and the rows.
    instance_tables: RefCell<BTreeMap<(usize, Vec<u32>), Ident>>,
}

/// Whom the code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// Each rule's function is marked with its position.
    Person,
    /// None is: an edit moves the rules below it, and rustc would check them all again.
    Compiler,
}

/// Puts `items` in a module that changes no names. rustc keeps the machine code of each module that is unchanged.
pub fn apart(name: &str, items: TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    quote! {
        use self::#name::*;
        mod #name { use super::*; #items }
    }
}

/// A number whose type its place decides.
pub fn number(value: impl TryInto<u128>) -> Literal {
    Literal::u128_unsuffixed(value.try_into().unwrap_or(u128::MAX))
}

pub fn cond(cond: Cond) -> TokenStream {
    let name = format_ident!("{}", cond.name().to_uppercase());
    quote!(Cond::#name)
}

pub fn flags(flags: Flags) -> TokenStream {
    let names = flags.iter().map(|(_, name)| format_ident!("{}", name.to_uppercase()));
    if flags.is_empty() { quote!(Flags::NONE) } else { quote!(#(Flags::#names)|*) }
}

pub fn feature_set(features: FeatureSet) -> TokenStream {
    let bits = number(features.to_bits());
    quote!(FeatureSet::from_bits(#bits))
}

pub fn rule_id(rule: RuleId) -> TokenStream {
    let number = number(rule.0);
    quote!(RuleId(#number))
}

impl<'a> Generator<'a> {
    pub fn new(program: &'a Program, sources: &'a Sources, reader: Reader) -> Generator<'a> {
        let (types, conditions, instance_tables) = Default::default();
        Generator { program, sources, names: Names::of(program), reader, types, conditions, instance_tables }
    }

    pub fn position(&self, span: Span) -> String {
        let position = self.sources.position(span);
        format!("{}:{}:{}", position.file, position.line, position.column)
    }

    /// A constant, so it is also a pattern.
    pub fn op(&self, op: Op) -> TokenStream {
        match op.name() {
            Some(_) if op == Op::CONSTANT => quote!(Op::CONSTANT),
            Some(name) => {
                let name = format_ident!("{}", name.to_uppercase());
                quote!(Op::#name)
            }
            None => {
                let name = &self.names.operations[&op];
                quote!(op::#name)
            }
        }
    }

    /// A constant, so it is also a pattern.
    pub fn ty(&self, ty: Type) -> TokenStream {
        self.types.borrow_mut().insert(ty);
        let name = format_ident!("{ty}", ty = ty.to_string());
        quote!(ty::#name)
    }

    /// The number of `condition` among all that the code tests.
    pub fn condition_number(&self, condition: &Condition) -> usize {
        let mut conditions = self.conditions.borrow_mut();
        let next = conditions.len();
        conditions
            .get(condition)
            .copied()
            .unwrap_or_else(|| *conditions.entry(condition.clone()).or_insert(next))
    }

    /// A function from features to whether `condition` holds.
    pub fn condition(&self, condition: &Condition) -> Ident {
        format_ident!("condition_{}", self.condition_number(condition))
    }

    /// Every function that [`Generator::condition`] has named so far, by number.
    pub fn conditions(&self) -> Vec<Ident> {
        (0..self.conditions.borrow().len()).map(|number| format_ident!("condition_{number}")).collect()
    }

    /// A static with these rows, in the form that `instances::find` takes. It is named after the first rule to use it.
    pub fn instance_table(&self, rule: RuleId, row_length: usize, rows: Vec<u32>) -> Ident {
        let name = || format_ident!("types_of_{}", self.names.rules[rule]);
        self.instance_tables.borrow_mut().entry((row_length, rows)).or_insert_with(name).clone()
    }

    pub fn all_modes(&self) -> ModeSet {
        ModeSet(self.program.subtargets.modes.ids().fold(0, |all, mode| all | ModeSet::single(mode).0))
    }

    /// The number of the mode that holds with `features`.
    pub fn mode(&self, features: &TokenStream) -> TokenStream {
        if self.program.subtargets.modes.len() > 1 { quote!(mode(#features)) } else { quote!(0u32) }
    }

    /// The one of `values` that belongs to the mode that holds with `features`.
    pub fn by_mode(&self, features: &TokenStream, values: &[TokenStream]) -> TokenStream {
        let mode = self.mode(features);
        quote!([#(#values),*][#mode as usize])
    }

    /// The items that the code so far refers to.
    pub fn shared_items(&self) -> TokenStream {
        let modes = self.program.subtargets.modes.values();
        let tests: Vec<Ident> =
            modes[..modes.len() - 1].iter().map(|mode| self.condition(&mode.condition)).collect();
        let (numbers, last) = ((0..tests.len()).map(number), number(tests.len()));

        let types = self.types.borrow();
        let type_names = types.iter().map(|ty| format_ident!("{}", ty.to_string()));
        let type_bits = types.iter().map(|ty| number(ty.to_bits()));
        let conditions = self.conditions.borrow();
        let conditions = conditions.iter().map(|(condition, number)| self.condition_item(condition, *number));
        let tables = self.instance_tables.borrow();
        let tables = tables.iter().map(|((length, cells), name)| instance_table_item(*length, cells, name));
        let tables = apart("instance_tables", tables.collect());
        quote! {
            mod ty { #(pub const #type_names: super::Type = super::Type::from_bits(#type_bits);)* }

            #[inline]
            fn mode(features: FeatureSet) -> u32 {
                #(if #tests(features) { return #numbers; })*
                #last
            }

            #(#conditions)*
            #tables
        }
    }

    fn condition_item(&self, condition: &Condition, number: usize) -> TokenStream {
        let features = self.program.subtargets.features.values();
        let mut words = Vec::new();
        let mut cases = Vec::new();
        for case in condition.cases() {
            let present = case.present.indices().map(|index| features[index].name.clone());
            let absent = case.absent.indices().map(|index| format!("not {}", features[index].name));
            words.push(present.chain(absent).collect::<Vec<_>>().join(" and "));
            let (tested, wanted) =
                (self::number((case.present | case.absent).to_bits()), self::number(case.present.to_bits()));
            cases.push(quote!(features.to_bits() & #tested == #wanted));
        }
        let (name, doc) = (format_ident!("condition_{number}"), format!(" {}", words.join(", or ")));
        let holds = if cases.is_empty() { quote!(false) } else { quote!(#(#cases)||*) };
        quote! {
            #[doc = #doc]
            #[inline]
            fn #name(features: FeatureSet) -> bool { #holds }
        }
    }
}

fn instance_table_item(row_length: usize, cells: &[u32], name: &Ident) -> TokenStream {
    // Some tables have thousands of rows, and text is lexed far faster than tokens are made one by one.
    let rows: Vec<&[u32]> = cells.chunks(row_length).collect();
    let text = format!("pub static {name}: [[u32; {row_length}]; {}] = {rows:?};", rows.len());
    text.parse().expect("an array of numbers is Rust")
}
