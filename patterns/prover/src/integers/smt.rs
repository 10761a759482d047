//! Prints a formula over the integers as SMT-LIB, with the atoms and tests that it needs.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::system::{Definition, Formula, System, Test};
use crate::polynomial::{Atom, Polynomial, power};

pub struct Printer<'a> {
    system: &'a System,
    pub text: String,
    pub atoms: BTreeSet<Atom>,
    tests: BTreeSet<usize>,
}

pub fn name(atom: Atom) -> String {
    format!("n{}", atom.0)
}

fn number(value: &BigInt) -> String {
    if value.is_negative() { format!("(- {})", value.abs()) } else { value.to_string() }
}

fn apply(operator: &str, operands: &[String], unit: &str) -> String {
    match operands {
        [] => unit.to_owned(),
        [only] => only.clone(),
        _ => format!("({operator} {})", operands.join(" ")),
    }
}

impl<'a> Printer<'a> {
    pub fn asserting(system: &'a System, assumed: &[Atom], formula: Formula) -> Printer<'a> {
        let mut printer =
            Printer { system, text: String::new(), atoms: BTreeSet::new(), tests: BTreeSet::new() };
        assumed.iter().for_each(|atom| drop(printer.atom(*atom)));
        let formula = printer.formula(formula);
        printer.text += &format!("(assert {formula})\n");
        printer
    }

    fn polynomial(&mut self, value: &Polynomial) -> String {
        let monomial = |(atoms, coefficient): (&Vec<Atom>, &BigInt)| {
            let coefficient = (!coefficient.is_one()).then(|| number(coefficient));
            let factors: Vec<String> =
                coefficient.into_iter().chain(atoms.iter().map(|it| self.atom(*it))).collect();
            apply("*", &factors, "1")
        };
        apply("+", &value.0.iter().map(monomial).collect::<Vec<_>>(), "0")
    }

    fn atom(&mut self, atom: Atom) -> String {
        let (it, (definition, bounds)) = (name(atom), &self.system.atoms[atom.0]);
        if !self.atoms.insert(atom) {
            return it;
        }
        let quotient =
            |a: String, b: String| format!("(and (<= (* {b} {it}) {a}) (< {a} (+ (* {b} {it}) {b})))");
        let meaning = match definition {
            Definition::Unsigned(_) | Definition::Negated(_) => "true".to_owned(),
            Definition::Equal(value) => format!("(= {it} {})", self.polynomial(value)),
            Definition::Floor(value, exponent) => quotient(self.polynomial(value), number(&power(*exponent))),
            Definition::Quotient([a, b]) => quotient(self.polynomial(a), self.polynomial(b)),
            Definition::Choice(test, [a, b]) => {
                format!(
                    "(= {it} (ite {} {} {}))",
                    self.formula(*test),
                    self.polynomial(a),
                    self.polynomial(b)
                )
            }
            Definition::And([a, b]) => {
                format!("(and (<= {it} {}) (<= {it} {}))", self.polynomial(a), self.polynomial(b))
            }
        };
        let (low, high) = (number(&bounds.low), number(&bounds.high));
        self.text += &format!("(declare-fun {it} () Int)\n(assert (and (<= {low} {it} {high}) {meaning}))\n");
        it
    }

    fn formula(&mut self, formula: Formula) -> String {
        let (place, holds) = match formula {
            Formula::Known(holds) => return holds.to_string(),
            Formula::Test(place, holds) => (place, holds),
        };
        if self.tests.insert(place) {
            let test = match &self.system.tests[place] {
                Test::Zero(value) => format!("(= {} 0)", self.polynomial(value)),
                Test::Negative(value) => format!("(< {} 0)", self.polynomial(value)),
                Test::Both([a, b]) => format!("(and {} {})", self.formula(*a), self.formula(*b)),
            };
            self.text += &format!("(define-fun p{place} () Bool {test})\n");
        }
        if holds { format!("p{place}") } else { format!("(not p{place})") }
    }
}
