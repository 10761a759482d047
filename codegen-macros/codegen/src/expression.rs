//! Turns an expression into Rust, once for all of a rule's types.
//!
//! Each value has the first of `i64`, `u64`, `i128`, `u128` and `I256` that holds its range. Where only low
//! bits are used, arithmetic wraps at a narrower type instead. A value that overflows even `I256` is
//! treated as none, so the rule does not match.

mod operand;

use patsel_meaning::{Binary, Expr, I256, Input, Kind, Node, Range, Unary};

use crate::code::{Code, Ident, code, format_code};
pub use operand::Operand;
use operand::{Machine, Shape, runtime};

/// How many low bits of a value are used, where all are.
const ALL: u32 = u32::MAX;

/// Compiles expressions whose inputs come from one place.
pub struct Compiler<'a> {
    input: &'a mut dyn FnMut(Input) -> Operand,
    exit: Code,
    locals: Vec<Operand>,
}

impl<'a> Compiler<'a> {
    /// `exit` is an expression that does not return, and runs where there is no value. The code of
    /// inputs must not use variables named `local0`, `local1` and so on.
    pub fn new(input: &'a mut dyn FnMut(Input) -> Operand, exit: Code) -> Self {
        Compiler { input, exit, locals: Vec::new() }
    }

    /// A condition, as a `bool`.
    pub fn condition(&mut self, expr: &Expr) -> Code {
        self.root(expr, ALL, |value| value.code)
    }

    /// An integer or condition, as a `u128` of which the low `width` bits are right.
    pub fn bits(&mut self, expr: &Expr, width: u32) -> Code {
        self.root(expr, width, |value| value.to_u128())
    }

    /// The low 64 bits of an integer, as an `i64`.
    pub fn signed(&mut self, expr: &Expr) -> Code {
        self.root(expr, 64, |value| value.cast(Machine::I64))
    }

    /// A tuple, with each element as [`Self::bits`] gives it.
    pub fn elements(&mut self, expr: &Expr, width: u32) -> Code {
        self.root(expr, width, |value| value.map_elements(|_, element| element.to_u128()))
    }

    fn root(&mut self, expr: &Expr, used: u32, finish: fn(Operand) -> Code) -> Code {
        if expr.is_meaning_only() {
            return code!(::core::compile_error!(
                "vectors, memory, jumps and floats may be used only in meanings"
            ));
        }
        finish(self.value(expr.root(), used))
    }

    /// Code for a value that has the same low `used` bits as `node`. Its range is that of the code.
    fn value(&mut self, node: &Node, used: u32) -> Operand {
        match (node.kind, &node.operands[..]) {
            (Kind::Int(value), _) => Operand::literal(value),
            (Kind::Bool(value), _) => Operand::known(value),
            (Kind::Input(input), _) => (self.input)(input),
            (Kind::Local(slot), _) => self.locals[slot as usize].clone(),
            (Kind::Unary(op), [a]) => {
                let a = self.value(a, if op == Unary::Complement { used } else { ALL });
                self.unary(op, a, used)
            }
            (Kind::Binary(op), [a, b]) => {
                let (a, b) = self.operands(op, a, b, used);
                self.binary(op, a, b, used)
            }
            (Kind::If, [condition, then, otherwise]) => self.conditional(condition, then, otherwise, used),
            (Kind::Block, [statements @ .., result]) => self.block(statements, result, used),
            (Kind::Tuple, elements) => {
                let values = elements.iter().map(|element| self.value(element, used));
                let (code, shapes): (Vec<_>, _) = values.map(|value| (value.code, value.shape)).unzip();
                Operand::new(code!((#(#code,)*)), Shape::Tuple(shapes))
            }
            (Kind::Element(index), [tuple]) => self.value(tuple, used).element(index as usize),
            _ => unreachable!("only meanings hold the other kinds"),
        }
    }

    fn conditional(&mut self, condition: &Node, then: &Node, otherwise: &Node, used: u32) -> Operand {
        let Operand { code: condition, literal, .. } = self.value(condition, ALL);
        if let Some(holds) = literal {
            return self.value(if holds != I256::ZERO { then } else { otherwise }, used);
        }
        let (a, b) = (self.value(then, used), self.value(otherwise, used));
        let shape = a.shape.join(&b.shape);
        let (a, b) = (a.reshape(&shape), b.reshape(&shape));
        let code = match (then.kind, otherwise.kind) {
            (_, Kind::Bool(false)) => code!((#condition && #a)),
            (Kind::Bool(true), _) => code!((#condition || #b)),
            _ => code!((if #condition { #a } else { #b })),
        };
        Operand::new(code, shape)
    }

    fn block(&mut self, statements: &[Node], result: &Node, used: u32) -> Operand {
        let (outer, mut lets) = (self.locals.len(), Code::default());
        for statement in statements {
            let (mut local, name) = (self.value(statement, ALL), format_code!("local{}", self.locals.len()));
            if local.literal.is_none() {
                let value = std::mem::replace(&mut local.code, code!(#name));
                lets.append(code!(let #name = #value;));
            }
            self.locals.push(local);
        }
        let Operand { code, shape, .. } = self.value(result, used);
        self.locals.truncate(outer);
        Operand::new(code!(({ #lets #code })), shape)
    }

    /// Compiles each operand for the bits of it that the result needs.
    fn operands(&mut self, op: Binary, a: &Node, b: &Node, used: u32) -> (Operand, Operand) {
        match op {
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Or | Binary::Xor => {
                (self.value(a, used), self.value(b, used))
            }
            Binary::And => {
                let a = self.value(a, used);
                let kept = match a.shape {
                    Shape::Int(_, range) if !range.may_be_negative() => range.width(),
                    _ => ALL,
                };
                (a, self.value(b, used.min(kept)))
            }
            Binary::Shl => (self.value(a, used), self.value(b, ALL)),
            _ if takes_width(op) => {
                let width = self.value(b, ALL);
                let most = width.range().bounds().map_or(I256::MAX, |(_, high)| high);
                (self.value(a, most.clamp(I256::ONE, I256::new(128)).as_u32()), width)
            }
            _ => (self.value(a, ALL), self.value(b, ALL)),
        }
    }

    fn or_exit(&self, option: Code) -> Code {
        let exit = &self.exit;
        code!((match #option { Some(it) => it, None => #exit }))
    }

    /// `value`, after an exit unless it is from `least` to `greatest`.
    fn require(&self, value: Operand, least: I256, greatest: I256) -> Operand {
        let ((machine, range), exit) = (value.integer(), &self.exit);
        let (low, high) = range.bounds().expect("code has a machine type");
        let (code, lower, upper) = (&value.code, machine.literal(least), machine.literal(greatest));
        let Some(allowed) = range.intersect(&Range::new(least, greatest)) else {
            let stand_in = Operand::literal(least);
            let code = &stand_in.code;
            return Operand::new(code!((if true { #exit } else { #code })), stand_in.shape);
        };
        let test = match (low < least, high > greatest) {
            (false, false) => return value,
            (true, false) => code!(it >= #lower),
            (false, true) => code!(it <= #upper),
            (true, true) => code!(it >= #lower && it <= #upper),
        };
        Operand::new(code!((match #code { it if #test => it, _ => #exit })), Shape::Int(machine, allowed))
    }

    fn unary(&self, op: Unary, a: Operand, used: u32) -> Operand {
        if let Some(Ok(value)) = a.literal.filter(|_| !op.is_test()).map(|a| op.apply(a)) {
            return Operand::literal(value);
        }
        let a = match op {
            Unary::Log2 => self.require(a, I256::ONE, I256::MAX),
            Unary::Popcount => self.require(a, I256::ZERO, I256::MAX),
            _ => a,
        };
        let (code, range) = (&a.code, || Range::unary(op, &a.range()));
        match op {
            Unary::Not => Operand::new(code!((!#code)), Shape::Bool),
            Unary::ToInt => Operand::primitive(a.code, Range::BOOL),
            Unary::Complement => {
                let (machine, range) = wrapping(range(), used);
                let a = a.cast(machine);
                Operand::new(code!((!#a)), Shape::Int(machine, range))
            }
            Unary::Abs if !a.range().may_be_negative() => a,
            Unary::Abs => {
                let machine = Machine::holding(&range().union(&a.range()));
                let a = a.cast(machine);
                Operand::new(self.or_exit(code!(#a.checked_abs())), Shape::Int(machine, clip(range())))
            }
            Unary::IsPowerOfTwo => {
                let zero = a.integer().0.literal(I256::ZERO);
                Operand::new(code!(({ let it = #code; it > #zero && it.count_ones() == 1 })), Shape::Bool)
            }
            Unary::Log2 => {
                let top = a.integer().0.describe().1 - 1;
                Operand::primitive(code!((#top - #code.leading_zeros())), range())
            }
            Unary::Popcount => Operand::primitive(code!(#code.count_ones()), range()),
        }
    }

    fn binary(&self, op: Binary, a: Operand, b: Operand, used: u32) -> Operand {
        if a.shape == Shape::Bool {
            let (a, symbol, b) = (a.code, symbol(op), b.code);
            return Operand::new(code!((#a #symbol #b)), Shape::Bool);
        }
        if let Some(Ok(value)) = a.literal.zip(b.literal).map(|(a, b)| op.apply(a, b)) {
            return if op.is_test() { Operand::known(value != I256::ZERO) } else { Operand::literal(value) };
        }
        let b = match op.limits() {
            Some((least, greatest)) => self.require(b, least, greatest),
            None => b,
        };
        let (range, both) = (Range::binary(op, &a.range(), &b.range()), a.range().union(&b.range()));
        match op {
            Binary::Equal | Binary::Less => {
                let machine = Machine::holding(&both);
                let (a, symbol, b) = (a.cast(machine), symbol(op), b.cast(machine));
                Operand::new(code!((#a #symbol #b)), Shape::Bool)
            }
            Binary::Min | Binary::Max => {
                let (machine, method) = (Machine::holding(&both), method("", op));
                let (a, b) = (a.cast(machine), b.cast(machine));
                Operand::new(code!(#a.#method(#b)), Shape::Int(machine, range))
            }
            Binary::Div | Binary::Rem => {
                let quotient = Range::binary(Binary::Div, &a.range(), &b.range());
                let (machine, method) = (Machine::holding(&both.union(&quotient)), method("checked_", op));
                let (a, b) = (a.cast(machine), b.cast(machine));
                Operand::new(self.or_exit(code!(#a.#method(#b))), Shape::Int(machine, clip(range)))
            }
            Binary::Shr => {
                let amount = if Range::unsigned(8).contains(&b.range()) {
                    b
                } else {
                    self.binary(Binary::Min, b, Operand::literal(I256::new(255)), ALL)
                };
                let (code, machine, amount) = (&a.code, a.integer().0, small(&amount));
                let shifted = if machine == Machine::I256 {
                    code!((#code >> #amount))
                } else {
                    code!(#code.unbounded_shr(#amount))
                };
                Operand::new(shifted, Shape::Int(machine, range))
            }
            _ if takes_width(op) => {
                let (runtime, function, a, width) =
                    (runtime(), method("", op), a.cast(Machine::U128), small(&b));
                let call = code!(#runtime::#function(#a, #width));
                Operand::primitive(if op == Binary::SwapBytes { self.or_exit(call) } else { call }, range)
            }
            _ => self.modular(op, &a, &b, range, used),
        }
    }

    /// An operator whose low bits depend only on the low bits of its operands.
    fn modular(&self, op: Binary, a: &Operand, b: &Operand, exact: Range, used: u32) -> Operand {
        let ((machine, range), runtime) = (wrapping(exact, used), runtime());
        let may_overflow = machine == Machine::I256 && exact.bounds().is_none();
        let (a, b) = (a.cast(machine), if op == Binary::Shl { small(b) } else { b.cast(machine) });
        let code = match op {
            Binary::And | Binary::Or | Binary::Xor => {
                let symbol = symbol(op);
                code!((#a #symbol #b))
            }
            Binary::Shl if may_overflow => self.or_exit(code!(#runtime::checked_shl(#a, #b))),
            Binary::Shl if machine == Machine::I256 => code!((#a << #b)),
            Binary::Shl => code!(#a.unbounded_shl(#b)),
            _ => {
                let method = method(if may_overflow { "checked_" } else { "wrapping_" }, op);
                if may_overflow { self.or_exit(code!(#a.#method(#b))) } else { code!(#a.#method(#b)) }
            }
        };
        Operand::new(code, Shape::Int(machine, range))
    }
}

/// The type in which to compute the low `used` bits of a value in `range`, and the range that results.
fn wrapping(range: Range, used: u32) -> (Machine, Range) {
    let exact = Machine::holding(&range);
    match [Machine::U64, Machine::U128].into_iter().find(|machine| used <= machine.describe().1) {
        Some(narrow) if narrow.describe().1 < exact.describe().1 => (narrow, narrow.range()),
        _ => (exact, clip(range)),
    }
}

/// What is left of `range` once overflow of `I256` has exited.
fn clip(range: Range) -> Range {
    range.intersect(&Machine::I256.range()).unwrap_or(range)
}

/// An amount or a width, as a `u32`.
fn small(value: &Operand) -> Code {
    match value.literal.map(I256::as_u32) {
        Some(literal) => code!(#literal),
        None => {
            let code = if value.integer().0 == Machine::I256 {
                value.cast(Machine::I64)
            } else {
                value.code.clone()
            };
            code!((#code as u32))
        }
    }
}

fn takes_width(op: Binary) -> bool {
    op.limits().is_some() && !matches!(op, Binary::Shl | Binary::Shr)
}

fn symbol(op: Binary) -> Code {
    match op {
        Binary::And => code!(&),
        Binary::Or => code!(|),
        Binary::Xor => code!(^),
        Binary::Less => code!(<),
        _ => code!(==),
    }
}

fn method(prefix: &str, op: Binary) -> Ident {
    match op {
        Binary::TrailingZeros => format_code!("trailing_zeros"),
        Binary::LeadingZeros => format_code!("leading_zeros"),
        Binary::ReverseBits => format_code!("reverse_bits"),
        Binary::SwapBytes => format_code!("swap_bytes"),
        _ => format_code!("{prefix}{}", format!("{op:?}").to_lowercase()),
    }
}
