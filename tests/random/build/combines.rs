//! Operations, combines and transfer functions for an IR of the test's own.

use crate::admit::RuleFile;
use crate::operations::{OPERATORS, Operator, Shape, pick};
use crate::sides::Sides;
use crate::terms::{Kind, Term, Theory, Vocabulary};
use fastrand::Rng;
use patsel_core::Type;

const THEORIES: usize = 60;

/// The two rules turn what is known of sign bits and of demanded bits into changes that a run can see.
const PRELUDE: &str = r#"include "lowering.pat"
include "bits.pat"
include "ir.pat"
def only_sign : Combine<(ashr $x, imm:$k), (ashr $x, [{ width(x) - 1 }])> {
  let When = [{ k < width(x) - 1 && k + sign_bits(x) >= width(x) }];
}
def idle_mask : Combine<(and $x, imm:$k), (value $x)> { let When = [{ demanded(result) & !k & !known_zeros(x) == 0 }]; }
"#;

const TYPES: &[[Type; 2]] = &[
    [Type::I8, Type::I16],
    [Type::I8, Type::I16],
    [Type::I8, Type::I16],
    [Type::I16, Type::I8],
    [Type::I32, Type::I8],
    [Type::I64, Type::I32],
    [Type::I128, Type::I64],
];

pub fn propose(rng: &mut Rng) -> RuleFile {
    let mut file = RuleFile::new(PRELUDE);
    file.admit(OPERATORS.iter().filter_map(declaration).collect());
    let own = OPERATORS.iter().filter(|operator| file.defines(operator.name));
    let operators = Vocabulary::built_in_operators().chain(own).collect();
    let vocabulary = Vocabulary { operators, types: TYPES, reads_demanded: true };

    let mut rules = Vec::new();
    for _ in 0..THEORIES {
        let theory = Theory::explore(rng, &vocabulary);
        let operations = theory.operations();
        for turn in 0..8 {
            let name = format!("r{}", rules.len());
            let Some(term) = rng.choice(&operations) else { continue };
            rules.extend(match turn {
                // The sides then differ only in what is strewn over them.
                0 => Some(combine(Sides::new(rng, name), &theory, term, term)),
                1 => transfer_function(rng, &name, &theory, &operations),
                _ => theory
                    .some_equation(rng)
                    .map(|(from, to)| combine(Sides::new(rng, name), &theory, &from, &to)),
            });
        }
    }
    file.admit(rules);
    file
}

fn declaration(operator: &Operator) -> Option<String> {
    let signature = match operator.shape {
        Shape::Unary => "AnyInt AnyInt:$a",
        Shape::Conditional => "AnyInt cond:$p, AnyInt:$a, AnyInt:$b",
        Shape::Load => "AnyInt i32:$a",
        Shape::Update => "AnyInt AnyInt:$a, i32:$b",
        _ => "AnyInt AnyInt:$a, AnyInt:$b",
    };
    Some(format!(
        "def {} : Op<({signature}), [{{ {} }}]>{}",
        operator.name, operator.text, operator.declaration?
    ))
}

/// In a group of its own, no rule shadows another.
fn combine<'a>(mut sides: Sides<'a>, theory: &Theory, from: &'a Term, to: &Term) -> String {
    let has_one_type = from.parts().iter().chain(&to.parts()).all(|part| part.ty == Type::I8);
    let divides =
        from.operators().iter().chain(&to.operators()).any(|it| ["udiv", "urem"].contains(&it.name));
    sides.is_typed = !(has_one_type && !divides && sides.one_in(2));
    let head = format!("Combine<{}, {}>", sides.left(from), sides.right(to));
    let group = format!("let Group = \"{}\";", sides.name);
    sides.finish(&head, theory.guard, &group)
}

/// States what the samples suggest of some term.
fn transfer_function(
    rng: &mut Rng,
    name: &str,
    theory: &Theory,
    terms: &[std::rc::Rc<Term>],
) -> Option<String> {
    let (term, claim) = (0..50).find_map(|_| {
        let term = rng.choice(terms).filter(|term| term.operators().len() <= 2)?;
        let zeros = !term.values.iter().fold(0, |any, value| any | value) & term.ty.mask();
        let ones = term.values.iter().fold(u128::MAX, |all, value| all & value);
        let sign_bits = |value: &u128| {
            let top = value << (128 - term.ty.width());
            top.leading_zeros().max(top.leading_ones()).min(term.ty.width())
        };
        let least = term.values.iter().map(sign_bits).min()?;
        let is_plain = term.operands().iter().all(|operand| matches!(operand.kind, Kind::Leaf(_)));
        let claim = match rng.u32(..8) {
            0..4 if zeros | ones != 0 => format!("KnownBits<FROM, [{{ {zeros:#x} }}], [{{ {ones:#x} }}]>"),
            4 | 5 if least > 1 => format!("SignBits<FROM, [{{ {least} }}]>"),
            6 if term.has_leaf("x") && rng.u32(..4) == 0 => {
                format!("SignBits<FROM, [{{ sign_bits(x) - {} }}]>", pick(rng, &[1, 4, term.ty.width()]))
            }
            7 if is_plain && term.has_leaf("x") => {
                let masks = ["demanded(result)", "mask_covering(x, demanded(result))", "ones(x) >> 1", "15"];
                format!("DemandedBits<FROM, (ops [{{ {} }}]:$x)>", pick(rng, &masks))
            }
            _ => return None,
        };
        Some((term, claim))
    })?;
    let kept =
        term.operators()[0].some_flags(rng, 3).iter().map(|(_, flag)| flag).collect::<Vec<_>>().join(", ");
    let keeps = if claim.starts_with("Demanded") { format!(" let Keeps = [{kept}];") } else { String::new() };
    let mut sides = Sides::new(rng, name.into());
    let head = claim.replace("FROM", &sides.left(term));
    Some(sides.finish(&head, theory.guard, &format!("let AddedComplexity = 9;{keeps}")))
}
