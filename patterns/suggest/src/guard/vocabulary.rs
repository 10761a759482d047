//! The quantities and conditions that a guard is made of, as text over a rule's names.
//!
//! Beside a fixed stock, it has every helper of one parameter that the file declares, applied to each name. So a
//! guard is written in the file's own words.

use patsel_core::Cond;
use patsel_meaning::{Code, Expr, ExprType, Fact, Input, Name, Scope};
use patsel_patterns::model::{NodeId, NodeKind, Program, Rule};
use patsel_tablegen::{Record, Records, Span};

/// The number of conditions grows with the fourth power of the number of names.
const MAX_CONSTANTS: usize = 4;
const MAX_VALUES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Constant,
    Condition,
    Value,
    Operation,
}

/// How a quantity enters conditions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It is compared with others of its kind.
    Unsigned,
    Signed,
    /// It shares no bit with other masks.
    Mask,
    /// It is a condition already.
    Test,
}

pub struct Quantity {
    pub text: String,
    pub expr: Expr,
    pub used_as: Use,
    /// About how many words it has. A fact counts extra, as a guard that needs none fires whatever is known.
    pub cost: u32,
}

/// In its expressions a binding is a place in `names`.
pub struct Vocabulary<'a> {
    records: &'a Records,
    names: Vec<(String, Sort)>,
    pub quantities: Vec<Quantity>,
    /// All that the quantities read.
    pub inputs: Vec<Input>,
}

fn node_named(rule: &Rule, name: &str) -> Option<NodeId> {
    let named = rule.left().find(|(_, node)| node.name.as_deref() == Some(name));
    named.map(|(id, _)| id).or((name == "result").then_some(rule.root))
}

fn sort_of(rule: &Rule, name: &str) -> Option<Sort> {
    match rule.nodes[node_named(rule, name)?].kind {
        NodeKind::Constant => Some(Sort::Constant),
        NodeKind::AnyCond => Some(Sort::Condition),
        NodeKind::Value => Some(Sort::Value),
        NodeKind::Op(_) => Some(Sort::Operation),
        _ => None,
    }
}

impl<'a> Vocabulary<'a> {
    pub fn of(program: &Program, records: &'a Records, rules: &[&Rule]) -> Vocabulary<'a> {
        let written = rules[0].left().filter_map(|(_, node)| node.name.as_deref()).chain(["result"]);
        let shared = written.filter_map(|name| {
            let sort = sort_of(rules[0], name)?;
            rules.iter().all(|rule| sort_of(rule, name) == Some(sort)).then(|| (name.to_owned(), sort))
        });
        let mut vocabulary =
            Vocabulary { records, names: shared.collect(), quantities: Vec::new(), inputs: Vec::new() };
        for (used_as, text) in vocabulary.stock(program, rules[0]) {
            vocabulary.add(used_as, text);
        }
        vocabulary
    }

    fn named(&self, sort: Sort) -> impl Iterator<Item = &str> {
        self.names.iter().filter(move |(_, own)| *own == sort).map(|(name, _)| name.as_str())
    }

    fn helpers(&self, parameters: usize) -> impl Iterator<Item = &str> {
        let helpers = self.records.derived_from("Fn");
        helpers.filter(move |helper| parameters_of(helper).len() == parameters).map(Record::name)
    }

    /// Text that does not parse, or has the wrong type for its use, is dropped later.
    fn stock(&self, program: &Program, rule: &Rule) -> Vec<(Use, String)> {
        use Use::{Mask, Signed, Test, Unsigned};
        let mut stock = Vec::new();
        let mut add =
            |used_as: Use, texts: &[String]| stock.extend(texts.iter().map(|text| (used_as, text.clone())));
        let constants: Vec<&str> = self.named(Sort::Constant).take(MAX_CONSTANTS).collect();
        // No analysis knows the bits of a float.
        let is_int = |name: &&str| {
            node_named(rule, name).is_some_and(|node| rule.type_of(node, &rule.instances[0]).is_int())
        };
        let values: Vec<&str> = self.named(Sort::Value).filter(is_int).take(MAX_VALUES).collect();
        let sized = self.one_of_each_type(rule);
        let known_max = |x: &str| match self.records.get("known_max") {
            Some(_) => format!("known_max({x})"),
            None => format!("(ones({x}) ^ known_zeros({x}))"),
        };

        add(Unsigned, &["0", "1"].map(String::from));
        add(Signed, &["0", "-1", "1"].map(String::from));
        for (place, x) in sized.iter().enumerate() {
            add(Unsigned, &[format!("width({x})"), format!("width({x}) - 1"), format!("ones({x})")]);
            add(Unsigned, &[format!("ones({x}) >> 1"), format!("sign_mask({x})")]);
            add(Mask, &[format!("ones({x})"), format!("sign_mask({x})")]);
            for y in sized.iter().enumerate().filter(|(other, _)| *other != place).map(|(_, y)| y) {
                add(Unsigned, &[format!("width({x}) - width({y})")]);
            }
            for c in &constants {
                add(Unsigned, &[format!("{c} % width({x})"), format!("ones({x}) >> {c}")]);
                add(
                    Mask,
                    &[format!("ones({x}) >> {c}"), format!("(1 << {c}) - 1"), format!("ones({x}) << {c}")],
                );
                add(Test, &[format!("fits_signed(signed({c}), width({x}))")]);
            }
        }
        for (place, a) in constants.iter().enumerate() {
            add(Unsigned, &[a.to_string(), format!("trailing_zeros({a})"), format!("leading_zeros({a})")]);
            add(Signed, &[format!("signed({a})"), format!("abs(signed({a}))"), format!("-abs(signed({a}))")]);
            add(Mask, &[a.to_string(), format!("!{a}")]);
            add(
                Test,
                &[a.to_string(), format!("signed({a})"), format!("{a} + 1")]
                    .map(|v| format!("is_power_of_two({v})")),
            );
            for b in &constants[place + 1..] {
                add(
                    Unsigned,
                    &[format!("{a} + {b}"), format!("{a} * {b}"), format!("{a} % {b}"), format!("{b} % {a}")],
                );
                for (a, sign, b) in [(a, '+', b), (a, '*', b), (a, '-', b), (b, '-', a)] {
                    add(Test, &[format!("fits_signed(signed({a}) {sign} signed({b}), width({a}))")]);
                }
            }
        }
        for p in self.named(Sort::Condition) {
            add(Test, &Cond::INTEGER.map(|cond| format!("{p} == {}", cond.name())));
            // A condition is a number too, but only the helpers that are named for conditions make sense of it.
            let is_for_conditions = |helper: &&str| helper.contains("cond");
            add(
                Test,
                &Vec::from_iter(
                    self.helpers(1).filter(is_for_conditions).map(|helper| format!("{helper}({p})")),
                ),
            );
            for helper in self.helpers(2).filter(is_for_conditions) {
                add(
                    Test,
                    &Vec::from_iter(
                        self.named(Sort::Condition)
                            .filter(|q| *q != p)
                            .map(|q| format!("{helper}({p}, {q})")),
                    ),
                );
            }
        }
        for name in self.named(Sort::Operation) {
            let operation = node_named(rule, name).and_then(|id| rule.nodes[id].kind.as_op());
            for (flags, _) in operation.iter().flat_map(|node| &program.operation(node.op).promises) {
                add(Test, &Vec::from_iter(flags.iter().map(|(_, flag)| format!("has_{flag}({name})"))));
            }
        }
        for (place, x) in values.iter().enumerate() {
            add(Unsigned, &[known_max(x), format!("known_ones({x})"), format!("sign_bits({x})")]);
            add(
                Unsigned,
                &["leading", "trailing"].map(|end| format!("{end}_zeros({}, width({x}))", known_max(x))),
            );
            add(Mask, &[known_max(x), format!("!known_ones({x})")]);
            for y in &values[place + 1..] {
                add(Unsigned, &[format!("{} + {}", known_max(x), known_max(y))]);
            }
        }
        for helper in self.helpers(1) {
            for name in &values {
                let call = [format!("{helper}({name})")];
                add(if helper.contains("signed") { Signed } else { Unsigned }, &call);
                add(Test, &call);
            }
        }
        // A flag on the right could not outlive a change in the bits that are not demanded.
        let has_flags = rule
            .right()
            .filter_map(|(_, node)| node.kind.as_op())
            .any(|node| !node.flags.is_empty() || !node.flags_if.is_empty());
        if rule.kind == patsel_patterns::model::RuleKind::Combine && !has_flags {
            add(Unsigned, &["demanded(result)", "trailing_zeros(demanded(result))"].map(String::from));
            add(Mask, &["demanded(result)", "mask_covering(result, demanded(result))"].map(String::from));
        }
        stock
    }

    /// A name for each type that the rule has, that of a value if possible.
    fn one_of_each_type(&self, rule: &Rule) -> Vec<&str> {
        let types = |name: &str| -> Option<Vec<_>> {
            let node = node_named(rule, name)?;
            Some(rule.instances.iter().map(|instance| rule.type_of(node, instance)).collect())
        };
        let mut names: Vec<&str> = Vec::new();
        for name in
            [Sort::Value, Sort::Constant, Sort::Operation].into_iter().flat_map(|sort| self.named(sort))
        {
            if names.iter().all(|other| types(other) != types(name)) {
                names.push(name);
            }
        }
        names.truncate(MAX_VALUES);
        names
    }

    fn add(&mut self, used_as: Use, text: String) {
        let wanted = if used_as == Use::Test { ExprType::Bool } else { ExprType::Int };
        let Some(expr) = self.parse(&text).filter(|expr| *expr.ty() == wanted && !expr.is_meaning_only())
        else {
            return;
        };
        let inputs = expr.inputs();
        let is_usable = |input: &Input| match input {
            Input::Fact(fact, _) => fact.is_mask() || matches!(fact, Fact::SignBits | Fact::Has(_)),
            _ => true,
        };
        let is_new = !self.quantities.iter().any(|known| known.used_as == used_as && known.text == text);
        if is_new && inputs.iter().all(is_usable) {
            let words = text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
                .count();
            let reads_fact = inputs.iter().any(|input| matches!(input, Input::Fact(..)));
            self.inputs
                .extend(Vec::from_iter(inputs.into_iter().filter(|input| !self.inputs.contains(input))));
            self.quantities.push(Quantity {
                text,
                expr,
                used_as,
                cost: words as u32 + u32::from(reads_fact),
            });
        }
    }

    pub fn parse(&self, text: &str) -> Option<Expr> {
        Expr::parse(text, Span::default(), true, &mut &*self).ok()
    }

    /// One of the vocabulary's expressions, over the nodes of `rule`.
    pub fn on(&self, rule: &Rule, expr: &Expr) -> Expr {
        expr.renumber(|binding| self.node(rule, binding).0)
    }

    pub fn node(&self, rule: &Rule, binding: u32) -> NodeId {
        node_named(rule, &self.names[binding as usize].0).expect("every rule has each of the names")
    }

    /// The rule with idle guards that read every input, so that its obligation has them all.
    pub fn probe(&self, rule: &Rule) -> Rule {
        let inputs = self.inputs.iter().map(|input| self.on(rule, &Expr::input(*input)));
        let mut probe = rule.clone();
        probe.guards.splice(0..0, inputs.map(|input| input.equals(&input)));
        probe
    }
}

fn parameters_of(helper: &Record) -> Vec<String> {
    let parameters = helper.value("Parameters").and_then(|value| value.as_dag());
    parameters
        .iter()
        .flat_map(|dag| &dag.args)
        .filter_map(|argument| Some(argument.name.as_deref()?.to_owned()))
        .collect()
}

/// A place is whether the rule's names are in sight, which they are not within a helper.
impl Scope for &Vocabulary<'_> {
    type Place = bool;

    fn lookup(&mut self, sees_names: &bool, name: &str) -> Option<Name<bool>> {
        if let Some(place) = self.names.iter().position(|(known, _)| known == name).filter(|_| *sees_names) {
            let has_value = matches!(self.names[place].1, Sort::Constant | Sort::Condition);
            return Some(if has_value { Name::Binding(place as u32) } else { Name::RunTime(place as u32) });
        }
        let record = self.records.get(name)?;
        if record.is_a("CondCode") {
            return Some(Name::Int(record.value("Outcomes")?.as_int()?.into()));
        }
        let body = record.value("Body").filter(|_| record.is_a("Fn"))?.as_code()?;
        let body = Code { text: body.text.clone(), span: body.span, place: false };
        Some(Name::Helper { parameters: parameters_of(record), body })
    }

    fn names(&self, _: &bool) -> Vec<String> {
        Vec::new()
    }
}
