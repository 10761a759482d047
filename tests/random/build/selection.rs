//! Register classes, instructions and rules to add to the tutorial's target.

use crate::admit::RuleFile;
use crate::operations::{Shape, pick};
use crate::sides::{Sides, applied};
use crate::terms::{Kind, Term, Theory, Vocabulary};
use fastrand::Rng;
use patsel_core::Type;

const THEORIES: usize = 30;

const PRELUDE: &str = r#"include "wren.pat"
foreach i = 0...4 in def X#i : Register<"x" # i>;
def Condition : FlagsClass<1>;
foreach width = [1, 8, 16, 32] in def Bits#width : UImm<width>;
"#;

const TYPES: &[[Type; 2]] =
    &[[Type::I8, Type::I16], [Type::I8, Type::I32], [Type::I16, Type::I8], [Type::I32, Type::I8]];

pub fn propose(rng: &mut Rng) -> RuleFile {
    let mut file = RuleFile::new(PRELUDE);
    let mut classes = vec!["GPR"; 4];
    for (name, declare) in [("Low", low_class as fn(&mut Rng) -> String), ("Far", far_class)] {
        for _ in 0..3 {
            file.admit(vec![declare(rng)]);
            if file.defines(name) {
                classes.push(name);
                break;
            }
        }
    }
    let operators = Vocabulary::built_in_operators().collect();
    let vocabulary = Vocabulary { operators, types: TYPES, reads_demanded: false };

    let mut rules = Vec::new();
    for _ in 0..THEORIES {
        let theory = Theory::explore(rng, &vocabulary);
        let operations = theory.operations();
        for turn in 0..8 {
            let same = rng.choice(&operations).map(|term| (term.clone(), term.clone()));
            let Some((from, to)) = (if turn < 4 { same } else { theory.some_equation(rng) }) else {
                continue;
            };
            let mut sides = Sides::new(rng, format!("r{}", rules.len()));
            let head = match turn {
                0 if from.ty != Type::I1 => Selection { sides: &mut sides, classes: &classes }.store(&from),
                0..6 => Selection { sides: &mut sides, classes: &classes }.value(&from, &to),
                6 => format!("Combine<{}, {}>", sides.left(&from), sides.right(&to)),
                _ => format!("Lower<{}, {}>", sides.left(&from), sides.right(&to)),
            };
            rules.push(sides.finish(&head, theory.guard, "let AddedComplexity = 9;"));
        }
    }
    file.admit(rules);
    file
}

fn class(rng: &mut Rng, name: &str, members: &str) -> String {
    let zeros = pick(rng, &["", "i1", "i1, i8", "i8"]);
    let signs = pick(rng, &["", "i16"]);
    format!(
        "def {name} : RegisterClass<[i32, i16, i8, i1], [{members}]> \
         {{ let ZeroExtended = [{zeros}]; let SignExtended = [{signs}]; }}"
    )
}

/// Some of the registers that values live in, with other promises.
fn low_class(rng: &mut Rng) -> String {
    class(rng, "Low", "R1, R2, R3, R4, R5")
}

/// Registers that only copies reach. One of the ways to copy needs a tie, which nothing honours after allocation.
fn far_class(rng: &mut Rng) -> String {
    let copy = |(to, from): (&str, &str)| {
        let name = format!("{from}To{to}");
        let (inputs, meaning, tie, operands) = match rng.u32(..8) {
            0 => (format!("{from}:$a, GPR:$b"), "a + b", "$d = $a", "$source, ZERO"),
            _ => (format!("{from}:$a"), "a", "", "$source"),
        };
        let text = if tie.is_empty() { "mov $d, $a" } else { "add $d, $b" };
        format!(
            " def {name} : Instruction<(outs {to}:$d), (ins {inputs}), \"{text}\", [{{ {meaning} }}]> \
             {{ let Constraints = \"{tie}\"; }} def Copy{name} : Copy<{to}, {from}, ({name} {operands})>;"
        )
    };
    let copies = [("Far", "GPR"), ("GPR", "Far"), ("Far", "Far")].map(copy).concat();
    class(rng, "Far", "X0, X1, X2, X3, X4") + &copies
}

/// Covers a term with new instructions, which have the meanings of its parts, or nearly.
struct Selection<'s, 'a> {
    sides: &'s mut Sides<'a>,
    classes: &'s [&'static str],
}

/// The inputs of an instruction so far: each one's kind, and what the rule gives it.
type Inputs = Vec<(String, String)>;

impl<'a> Selection<'_, 'a> {
    fn value(mut self, from: &'a Term, to: &Term) -> String {
        let left = self.sides.left(from);
        format!("Pat<{left}, {}>", self.instruction_for(to, false))
    }

    fn store(mut self, value: &'a Term) -> String {
        let left = format!("(store {}, $m)", self.sides.operand(value));
        let mut inputs = vec![("GPR".into(), "$m".into())];
        let meaning = format!("store(v0, {}, {})", value.ty.width(), self.operation(value, &mut inputs));
        format!("Pat<{left}, {}>", self.instruction(None, &inputs, &meaning))
    }

    fn instruction_for(&mut self, term: &Term, sets_flags: bool) -> String {
        let mut inputs = Inputs::new();
        let exact = if term.operands().is_empty() {
            self.operand(term, &mut inputs)
        } else {
            self.operation(term, &mut inputs)
        };
        let width = term.ty.width();
        let meaning = match self.sides.rng.u32(..4) {
            0 => exact,
            1 => format!("signed({exact}, {width})"),
            _ => format!("wrap({exact}, {width})"),
        };
        let output = if sets_flags { "Condition" } else { pick(self.sides.rng, self.classes) };
        self.instruction(Some(output), &inputs, &meaning)
    }

    fn operation(&mut self, term: &Term, inputs: &mut Inputs) -> String {
        let operands = term.operands().iter().map(|operand| self.operand(operand, inputs)).collect();
        applied(term, operands)
    }

    /// Now and then it reads a whole register, and so relies on the bits above a narrow value.
    fn operand(&mut self, term: &Term, inputs: &mut Inputs) -> String {
        let (width, class) = (term.ty.width(), pick(self.sides.rng, self.classes).to_owned());
        let is_full = inputs.len() >= 3;
        let input = match (&term.kind, self.sides.reused(term)) {
            (Kind::Literal(number), _) => return format!("wrap({number}, {width})"),
            (Kind::Leaf("k"), _) => (format!("Bits{width}"), "$k".into()),
            (_, Some(name)) if self.sides.one_in(2) => (class, name),
            (Kind::Leaf(name), _) => (class, format!("${name}")),
            _ if is_full || self.sides.one_in(2) => {
                return format!("wrap({}, {width})", self.operation(term, inputs));
            }
            (Kind::Apply(operator, ..), _) if operator.shape == Shape::Compare && self.sides.one_in(2) => {
                ("Condition".into(), self.instruction_for(term, true))
            }
            _ => (class, self.instruction_for(term, false)),
        };
        inputs.push(input);
        format!("wrap(v{}, {})", inputs.len() - 1, if self.sides.one_in(5) { 32 } else { width })
    }

    fn instruction(&mut self, output: Option<&str>, inputs: &Inputs, meaning: &str) -> String {
        let is_register = |kind: &str| self.classes.contains(&kind);
        let mut operands: Vec<(&str, String)> = output.map(|kind| (kind, "$d".into())).into_iter().collect();
        let outs: String = operands.iter().map(|(kind, name)| format!(" {kind}:{name}")).collect();
        let named = inputs.iter().enumerate().map(|(index, (kind, _))| (&**kind, format!("$v{index}")));
        let ins: Vec<String> = named.clone().map(|(kind, name)| format!("{kind}:{name}")).collect();
        operands.extend(named.clone());
        let printed: Vec<&str> =
            operands.iter().filter(|(kind, _)| *kind != "Condition").map(|(_, name)| &**name).collect();

        let tied = named.clone().find(|(kind, _)| Some(*kind) == output && is_register(kind));
        let quirk = match (self.sides.rng.u32(..10), tied) {
            (0 | 1, Some((_, input))) => format!("let Constraints = \"$d = {input}\";"),
            (2, _) if output.is_some_and(is_register) => "let Constraints = \"@earlyclobber $d\";".into(),
            (3, _) => "let Defs = [R6];".into(),
            (4, _) if output != Some("Condition") => "let Clobbers = [Condition];".into(),
            _ => String::new(),
        };
        let name = self.sides.define(&format!(
            "Instruction<(outs{outs}), (ins {}), \"{} {}\", [{{ {meaning} }}]> {{ {quirk} }}",
            ins.join(", "),
            format_args!("{}_{}", self.sides.name, self.sides.records.len()),
            printed.join(", "),
        ));
        let given: Vec<&str> = inputs.iter().map(|(_, given)| &**given).collect();
        format!("({name} {})", given.join(", "))
    }
}
