//! Writes terms as the sides of a rule, with flags, `freeze`, `one_use` and fragments strewn over them.

use crate::operations::{OPERATORS, Operator, Shape, pick};
use crate::terms::{Guard, Kind, Term};
use fastrand::Rng;
use patsel_core::{Cond, Flags};

pub struct Sides<'a> {
    pub rng: &'a mut Rng,
    /// The rule's. Its other records have names that start with it.
    pub name: String,
    /// Those that the rule needs, such as fragments.
    pub records: Vec<String>,
    /// Whether each type is written out.
    pub is_typed: bool,
    /// One node in so many is frozen; one flag in so many is set.
    freeze_odds: u32,
    flag_odds: u32,
    /// The operations of the left side, by the term that each is equal to.
    named: Vec<(&'a Term, String)>,
}

impl<'a> Sides<'a> {
    pub fn new(rng: &'a mut Rng, name: String) -> Sides<'a> {
        let (freeze_odds, flag_odds) = (pick(rng, &[2, 4, 1000, 1000]), pick(rng, &[3, 1000]));
        Sides { rng, name, records: Vec::new(), is_typed: true, freeze_odds, flag_odds, named: Vec::new() }
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    /// Adds a record, and gives its name.
    pub fn define(&mut self, rest: &str) -> String {
        let name = format!("{}_{}", self.name, self.records.len());
        self.records.push(format!("def {name} : {rest}"));
        name
    }

    /// All of the rule's records on one line. `head` is its class and arguments.
    pub fn finish(mut self, head: &str, guard: &Guard, fields: &str) -> String {
        let when = if guard.text.is_empty() {
            String::new()
        } else {
            format!("let When = [{{ {} }}]; ", guard.text)
        };
        self.records.push(format!("def {} : {head} {{ {when}{fields} }}", self.name));
        self.records.join(" ")
    }

    pub fn left(&mut self, term: &'a Term) -> String {
        self.matched(term, true)
    }

    pub fn operand(&mut self, term: &'a Term) -> String {
        self.matched(term, false)
    }

    fn matched(&mut self, term: &'a Term, is_root: bool) -> String {
        if !is_constant(term) && self.one_in(self.freeze_odds) {
            let inner = self.unfrozen(term, false);
            return self.node(term, "freeze", &inner, Flags::NONE, is_root);
        }
        self.unfrozen(term, is_root)
    }

    fn unfrozen(&mut self, term: &'a Term, is_root: bool) -> String {
        match &term.kind {
            Kind::Leaf("k") => "imm:$k".into(),
            Kind::Leaf(name) if self.is_typed => format!("{}:${name}", term.ty),
            Kind::Leaf(name) => format!("${name}"),
            Kind::Literal(number) => number.to_string(),
            Kind::Apply(operator, cond, operands) => {
                let mut operands: Vec<String> =
                    operands.iter().map(|operand| self.operand(operand)).collect();
                if *cond != Cond::FALSE {
                    operands.insert(0, cond.name().into());
                }
                // Constants do not decide the type of what they stand in.
                if self.is_typed
                    && let Some(first) = operands.iter_mut().find(|text| *text == "imm:$k")
                {
                    let ty = term.operands().iter().find(|it| matches!(it.kind, Kind::Leaf("k"))).unwrap().ty;
                    *first = format!("({ty} imm:$k)");
                }
                let flags = operator.some_flags(self.rng, self.flag_odds);
                if operator.shape == Shape::Binary && !is_root && self.one_in(6) {
                    let fragment = self.fragment(operator, flags);
                    return format!("({fragment} {})", operands.join(", "));
                }
                self.node(term, operator.name, &operands.join(", "), flags, is_root)
            }
        }
    }

    /// One form is the operation, and the other is something like it.
    fn fragment(&mut self, operator: &Operator, flags: Flags) -> String {
        let other = pick(self.rng, &OPERATORS[..5].iter().chain([operator; 5]).collect::<Vec<_>>());
        let operands = pick(self.rng, &["$a, $b", "$b, $a"]);
        let first = with_flags(format!("({} $a, $b)", operator.name), flags);
        let second = with_flags(format!("({} {operands})", other.name), other.some_flags(self.rng, 2));
        self.define(&format!("PatFrags<(ops $a, $b), [{first}, {second}]>;"))
    }

    fn node(
        &mut self,
        term: &'a Term,
        operator: &str,
        operands: &str,
        flags: Flags,
        is_root: bool,
    ) -> String {
        if is_root {
            return self.typed(term, with_flags(format!("({operator} {operands})"), flags));
        }
        let name = format!("$n{}", self.named.len());
        let text = self.typed(term, with_flags(format!("({operator}:{name} {operands})"), flags));
        self.named.push((term, name));
        if self.one_in(2) { format!("(one_use {text})") } else { text }
    }

    fn typed(&self, term: &Term, text: String) -> String {
        if self.is_typed { format!("({} {text})", term.ty) } else { text }
    }

    /// Now and then, the name of an operation of the left side that stands for `term`.
    pub fn reused(&mut self, term: &Term) -> Option<String> {
        let equal: Vec<_> = self.named.iter().filter(|(named, _)| std::ptr::eq(*named, term)).collect();
        self.rng.choice(equal).filter(|_| self.rng.u32(..3) > 0).map(|(_, name)| name.clone())
    }

    /// A right side of generic operations.
    pub fn right(&mut self, term: &Term) -> String {
        let text = self.built(term);
        if text.starts_with('(') { text } else { format!("(value {text})") }
    }

    fn built(&mut self, term: &Term) -> String {
        let text = self.reused(term).unwrap_or_else(|| match &term.kind {
            Kind::Leaf(name) => format!("${name}"),
            Kind::Literal(number) => number.to_string(),
            Kind::Apply(..) if self.is_typed && term.leaves() == ["k"] && self.one_in(2) => {
                format!("({} [{{ {} }}])", term.ty, expression(term))
            }
            Kind::Apply(operator, cond, operands) => {
                let cond = (*cond != Cond::FALSE).then(|| cond.name().to_owned());
                let operands: Vec<String> =
                    cond.into_iter().chain(operands.iter().map(|it| self.built(it))).collect();
                let flags = operator.some_flags(self.rng, self.flag_odds.saturating_mul(2));
                self.typed(term, with_flags(format!("({} {})", operator.name, operands.join(", ")), flags))
            }
        });
        if !is_constant(term) && self.one_in(self.freeze_odds) { format!("(freeze {text})") } else { text }
    }
}

fn is_constant(term: &Term) -> bool {
    matches!(term.kind, Kind::Literal(_) | Kind::Leaf("k"))
}

fn with_flags(text: String, flags: Flags) -> String {
    flags.iter().fold(text, |text, (_, flag)| format!("({flag} {text})"))
}

fn expression(term: &Term) -> String {
    match &term.kind {
        Kind::Leaf(name) => (*name).into(),
        Kind::Literal(number) => number.to_string(),
        Kind::Apply(_, _, operands) => {
            let cut = |operand: &Term| format!("wrap({}, {})", expression(operand), operand.ty.width());
            applied(term, operands.iter().map(|operand| cut(operand)).collect())
        }
    }
}

/// The root of `term` as an expression, given those of its operands.
pub fn applied(term: &Term, operands: Vec<String>) -> String {
    let Kind::Apply(operator, cond, _) = term.kind else { unreachable!("a leaf has no operands") };
    let names = ["a", "b", "c"].iter().zip(operands);
    let mut lets: String = names.map(|(name, value)| format!("let {name} = {value}; ")).collect();
    if cond != Cond::FALSE {
        lets += &format!("let p = {}; ", cond.to_bits());
    }
    format!("{{ {lets}{} }}", operator.text.replace("Size", &term.ty.width().to_string()))
}
