//! What all parts of one file's code share: names, and the items that several rules refer to.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use patsel_core::{Cond, FeatureSet, Flags, Op, Type};
use patsel_patterns::model::{Condition, ModeSet, Program, RuleId};
use patsel_tablegen::{Sources, Span};

use crate::code::{Code, Ident, code, format_code};
use crate::names::Names;

pub struct Generator<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub names: Names,
    pub reader: Reader,
    types: RefCell<BTreeSet<Type>>,
    numbered_rules: RefCell<BTreeSet<RuleId>>,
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
pub fn apart(name: &str, items: Code) -> Code {
    let name = format_code!("{name}");
    code! {
        use self::#name::*;
        mod #name { use super::*; #items }
    }
}

/// A number whose type its place decides.
pub fn number(value: impl TryInto<u128>) -> Code {
    format_code!("{}", value.try_into().unwrap_or(u128::MAX))
}

/// A [`number`] that may be negative.
pub fn signed_number(value: impl Into<i128>) -> Code {
    format_code!("{}", value.into())
}

pub fn cond(cond: Cond) -> Code {
    let name = format_code!("{}", cond.name().to_uppercase());
    code!(Cond::#name)
}

pub fn flags(flags: Flags) -> Code {
    let names = flags.iter().map(|(_, name)| format_code!("{}", name.to_uppercase()));
    if flags.is_empty() { code!(Flags::NONE) } else { code!(#(Flags::#names)|*) }
}

pub fn feature_set(features: FeatureSet) -> Code {
    let bits = number(features.to_bits());
    code!(FeatureSet::from_bits(#bits))
}

impl<'a> Generator<'a> {
    pub fn new(program: &'a Program, sources: &'a Sources, reader: Reader) -> Generator<'a> {
        let (types, numbered_rules, conditions, instance_tables) = Default::default();
        Generator {
            program,
            sources,
            names: Names::of(program),
            reader,
            types,
            numbered_rules,
            conditions,
            instance_tables,
        }
    }

    /// A call, since an edit of one rule changes the numbers of many.
    pub fn rule_id(&self, rule: RuleId) -> Code {
        self.numbered_rules.borrow_mut().insert(rule);
        let name = &self.names.rules[rule];
        code!(id::#name())
    }

    pub fn position(&self, span: Span) -> String {
        let position = self.sources.position(span);
        format!("{}:{}:{}", position.file, position.line, position.column)
    }

    /// A constant, so it is also a pattern.
    pub fn op(&self, op: Op) -> Code {
        match op.name() {
            Some(_) if op == Op::CONSTANT => code!(Op::CONSTANT),
            Some(name) => {
                let name = format_code!("{}", name.to_uppercase());
                code!(Op::#name)
            }
            None => {
                let name = &self.names.operations[&op];
                code!(op::#name)
            }
        }
    }

    /// A constant, so it is also a pattern.
    pub fn ty(&self, ty: Type) -> Code {
        self.types.borrow_mut().insert(ty);
        let name = format_code!("{ty}", ty = ty.to_string());
        code!(ty::#name)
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
        format_code!("condition_{}", self.condition_number(condition))
    }

    /// Every function that [`Generator::condition`] has named so far, by number.
    pub fn conditions(&self) -> Vec<Ident> {
        (0..self.conditions.borrow().len()).map(|number| format_code!("condition_{number}")).collect()
    }

    /// A static with these rows, in the form that `instances::find` takes. It is named after the first rule to use it.
    pub fn instance_table(&self, rule: RuleId, row_length: usize, rows: Vec<u32>) -> Ident {
        let name = || format_code!("types_of_{}", self.names.rules[rule]);
        self.instance_tables.borrow_mut().entry((row_length, rows)).or_insert_with(name).clone()
    }

    pub fn all_modes(&self) -> ModeSet {
        ModeSet(self.program.subtargets.modes.ids().fold(0, |all, mode| all | ModeSet::single(mode).0))
    }

    /// The number of the mode that holds with `features`.
    pub fn mode(&self, features: &Code) -> Code {
        if self.program.subtargets.modes.len() > 1 { code!(mode(#features)) } else { code!(0u32) }
    }

    /// The one of `values` that belongs to the mode that holds with `features`.
    pub fn by_mode(&self, features: &Code, values: &[Code]) -> Code {
        let mode = self.mode(features);
        code!([#(#values),*][#mode as usize])
    }

    /// The items that the code so far refers to.
    pub fn shared_items(&self) -> Code {
        let modes = self.program.subtargets.modes.values();
        let tests: Vec<Ident> =
            modes[..modes.len() - 1].iter().map(|mode| self.condition(&mode.condition)).collect();
        let (numbers, last) = ((0..tests.len()).map(number), number(tests.len()));

        let rules = self.numbered_rules.borrow();
        let rule_names = rules.iter().map(|&rule| &self.names.rules[rule]);
        let rule_numbers = rules.iter().map(|rule| number(rule.0));
        let types = self.types.borrow();
        let type_names = types.iter().map(|ty| format_code!("{}", ty.to_string()));
        let type_bits = types.iter().map(|ty| number(ty.to_bits()));
        let conditions = self.conditions.borrow();
        let conditions = conditions.iter().map(|(condition, number)| self.condition_item(condition, *number));
        let tables = self.instance_tables.borrow();
        let tables = tables.iter().map(|((length, cells), name)| instance_table_item(*length, cells, name));
        let tables = apart("instance_tables", tables.collect());
        code! {
            mod id {
                use super::RuleId;
                #(#[inline] pub(super) fn #rule_names() -> RuleId { RuleId(#rule_numbers) })*
            }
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

    fn condition_item(&self, condition: &Condition, number: usize) -> Code {
        let features = self.program.subtargets.features.values();
        let mut words = Vec::new();
        let mut cases = Vec::new();
        for case in condition.cases() {
            let present = case.present.indices().map(|index| features[index].name.clone());
            let absent = case.absent.indices().map(|index| format!("not {}", features[index].name));
            words.push(present.chain(absent).collect::<Vec<_>>().join(" and "));
            let (tested, wanted) =
                (self::number((case.present | case.absent).to_bits()), self::number(case.present.to_bits()));
            cases.push(code!(features.to_bits() & #tested == #wanted));
        }
        let (name, doc) = (format_code!("condition_{number}"), format!(" {}", words.join(", or ")));
        let holds = if cases.is_empty() { code!(false) } else { code!(#(#cases)||*) };
        code! {
            #[doc = #doc]
            #[inline]
            fn #name(features: FeatureSet) -> bool { #holds }
        }
    }
}

fn instance_table_item(row_length: usize, cells: &[u32], name: &Ident) -> Code {
    let rows: Vec<&[u32]> = cells.chunks(row_length).collect();
    format_code!("pub static {name}: [[u32; {row_length}]; {}] = {rows:?};", rows.len())
}
