//! Walks an expression over numbers, keeping the condition of the path that it is on.

use std::rc::Rc;

use ethnum::I256;

use super::{Jump, Load, Lowered, Lowering, Number, Source, Store, Value};
use crate::{Binary, Expr, FloatFormat, FloatOp, Input, Kind, Node, Range, Term, Unary, Unsupported};

/// The most bits in a vector, and the most turns of a fold.
const MAX_SIZE: u32 = 1 << 16;
/// Folds and vectors nest, so a short expression can ask for any amount of work.
const MAX_STEPS: u32 = 1 << 20;

type Done<T> = Result<T, Unsupported>;

/// A bit string, whose lanes are computed when first read.
#[derive(Clone)]
pub struct Lanes {
    pub width: u32,
    pub known: Vec<Option<Number>>,
    pub recipe: Option<Rc<(Node, Frame)>>,
}

/// What the names of an expression stand for at some point in it.
#[derive(Clone)]
pub struct Frame {
    inputs: Rc<[(Input, Number)]>,
    address_width: u32,
    owner: Option<u32>,
    locals: Vec<Value>,
    /// Ranges that the conditions on this path give to numbers.
    assumptions: Vec<(Number, Range)>,
}

impl Lowering {
    /// Lowers `expr`. `input` is asked once for each of [`Expr::inputs`]. Addresses and jump targets are
    /// cut to `address_width` bits, which is at most 64. Float arithmetic gives the canonical NaN.
    pub fn lower(
        &mut self,
        expr: &Expr,
        address_width: u32,
        input: impl FnMut(&mut Lowering, Input) -> Number,
    ) -> Done<Lowered> {
        self.lower_for(None, expr, address_width, input)
    }

    /// Likewise, but if there is an `owner`, each NaN that arithmetic gives is a [`super::Choice`] of that owner.
    pub fn lower_for(
        &mut self,
        owner: Option<u32>,
        expr: &Expr,
        address_width: u32,
        mut input: impl FnMut(&mut Lowering, Input) -> Number,
    ) -> Done<Lowered> {
        let inputs = expr.inputs().into_iter().map(|wanted| (wanted, input(self, wanted))).collect();
        self.steps = 0;
        let mut walk = Walk::new(
            self,
            Frame { inputs, address_width, owner, locals: Vec::new(), assumptions: Vec::new() },
        );
        let value = walk.value(expr.root())?;
        let Walk { defined, loads, stores, jumps, .. } = walk;
        Ok(Lowered { value, defined: self.bits(defined, 0, 1)?, loads, stores, jumps })
    }

    pub(super) fn force_lane(&mut self, string: usize, index: u32) -> Done<Number> {
        if let Some(lane) = self.strings[string].known[index as usize] {
            return Ok(lane);
        }
        let recipe = self.strings[string].recipe.clone().expect("a lane is known or has a recipe");
        let position = self.constant(index);
        let lane = Walk::new(self, recipe.1.clone()).lane(&recipe.0, position)?;
        self.strings[string].known[index as usize] = Some(lane);
        Ok(lane)
    }
}

struct Walk<'a> {
    numbers: &'a mut Lowering,
    frame: Frame,
    /// The conditions of the enclosing `if`s, each with the branch taken.
    path: Vec<(Number, bool)>,
    defined: Number,
    loads: Vec<Load>,
    stores: Vec<Store>,
    jumps: Vec<Jump>,
}

impl<'a> Walk<'a> {
    fn new(numbers: &'a mut Lowering, frame: Frame) -> Self {
        let defined = numbers.constant(1);
        Walk {
            numbers,
            frame,
            path: Vec::new(),
            defined,
            loads: Vec::new(),
            stores: Vec::new(),
            jumps: Vec::new(),
        }
    }

    fn number(&mut self, node: &Node) -> Done<Number> {
        Ok(self.value(node)?.as_number().expect("types were checked"))
    }

    fn value(&mut self, node: &Node) -> Done<Value> {
        self.numbers.steps += 1;
        if self.numbers.steps > MAX_STEPS {
            return Err(Unsupported(format!("this takes more than {MAX_STEPS} steps")));
        }
        let number = match (&node.kind, &node.operands[..]) {
            (Kind::Int(value), _) => Ok(self.numbers.constant(*value)),
            (Kind::Bool(value), _) => Ok(self.numbers.constant(*value)),
            (Kind::Input(input), _) => Ok(self.input(*input)),
            (Kind::Local(slot), _) => return Ok(self.read(self.frame.locals[*slot as usize].clone())),
            (Kind::Unary(op), [a]) => self.unary(*op, a),
            (Kind::Binary(op), [a, b]) => self.binary(*op, a, b),
            (Kind::If, [condition, then, otherwise]) => return self.conditional(condition, then, otherwise),
            (Kind::Block, [statements @ .., result]) => return self.block(statements, result),
            (Kind::Tuple, elements) => {
                return elements.iter().map(|part| self.value(part)).collect::<Done<_>>().map(Value::Tuple);
            }
            (Kind::Element(index), [tuple]) => return self.element(tuple, *index),
            (Kind::Lane, [string, width, index]) => self.pick(string, width, index),
            (Kind::Vector, [count, width, body]) => self.vector(count, width, body),
            (Kind::Fold, [count, first, body]) => return self.fold(count, first, body),
            (Kind::Load, [address, width]) => self.load(address, width),
            (Kind::Store, [address, width, value]) => return self.store(address, width, value),
            (Kind::Jump, [target]) => return self.jump(target),
            (Kind::Float(op), [width, operands @ ..]) => self.float(*op, width, operands),
            _ => unreachable!("each kind has its number of operands"),
        };
        number.map(Value::Number)
    }

    fn input(&mut self, input: Input) -> Number {
        let found = self.frame.inputs.iter().find(|(known, _)| *known == input);
        self.narrow(found.expect("every input was asked for").1)
    }

    fn read(&mut self, value: Value) -> Value {
        if let Value::Number(number) = value { Value::Number(self.narrow(number)) } else { value }
    }

    /// `number`, with what this path says of it.
    fn narrow(&mut self, number: Number) -> Number {
        if self.frame.assumptions.is_empty() {
            return number;
        }
        let (subject, whole) = (self.subject(number), self.numbers.range(number));
        let about = self.frame.assumptions.iter().filter(|(known, _)| *known == subject);
        let range = about.fold(whole, |range, (_, assumed)| range.intersect(assumed).unwrap_or(range));
        if range == whole { number } else { self.numbers.push(Source::Assumed(subject), range, &[subject]) }
    }

    fn subject(&self, number: Number) -> Number {
        if let Source::Assumed(subject) = self.numbers.entry(number).source { subject } else { number }
    }

    /// Notes what follows from `condition`, looking no more than `depth` connectives into it.
    fn assume(&mut self, condition: Number, outcome: bool, depth: u32) {
        let is = |number: Number, value: bool| self.numbers.as_constant(number) == Some(value.into());
        match self.numbers.entry(condition).source {
            _ if depth == 0 => {}
            Source::Binary(Binary::Xor, inner, one) if is(one, true) => {
                self.assume(inner, !outcome, depth - 1)
            }
            Source::Binary(op, a, b) if op.is_test() => {
                if let Some((left, right)) =
                    Range::assuming(op, outcome, self.numbers.range(a), self.numbers.range(b))
                {
                    self.frame.assumptions.extend([(self.subject(a), left), (self.subject(b), right)]);
                }
            }
            Source::If(first, then, otherwise) if is(if outcome { otherwise } else { then }, !outcome) => {
                self.assume(first, outcome, depth - 1);
                self.assume(if outcome { then } else { otherwise }, outcome, depth - 1);
            }
            _ => {}
        }
    }

    fn on_path(&mut self) -> Number {
        let (mut all, never) = (self.numbers.constant(1), self.numbers.constant(0));
        for &(condition, taken) in self.path.iter().rev() {
            all = if taken {
                self.numbers.choose(condition, all, never)
            } else {
                self.numbers.choose(condition, never, all)
            };
        }
        all
    }

    /// On this path the expression has no value if `condition` holds.
    fn forbid(&mut self, condition: Number) {
        if self.numbers.as_constant(condition) != Some(I256::ZERO) {
            let (on_path, never) = (self.on_path(), self.numbers.constant(0));
            let fails = self.numbers.choose(on_path, condition, never);
            self.defined = self.numbers.choose(fails, never, self.defined);
        }
    }

    fn require_at_least(&mut self, number: Number, least: i32) {
        let is_below = self.numbers.with(Binary::Less, number, least);
        self.forbid(is_below);
    }

    fn unary(&mut self, op: Unary, a: &Node) -> Done<Number> {
        let a = self.number(a)?;
        match op {
            Unary::Log2 => self.require_at_least(a, 1),
            Unary::Popcount => self.require_at_least(a, 0),
            _ => {}
        }
        Ok(self.numbers.unary(op, a))
    }

    fn binary(&mut self, op: Binary, a: &Node, b: &Node) -> Done<Number> {
        let (a, b) = (self.number(a)?, self.number(b)?);
        self.require_operand(op, b);
        self.numbers.binary(op, a, b)
    }

    fn require_operand(&mut self, op: Binary, b: Number) {
        if op == Binary::SwapBytes {
            let spare = self.numbers.slice(b, 0, 3);
            let zero = self.numbers.constant(0);
            let is_ragged = self.numbers.plain(Binary::Less, zero, spare);
            self.forbid(is_ragged);
        }
        let fails = match (op, op.limits()) {
            (Binary::Div | Binary::Rem, _) => self.numbers.with(Binary::Equal, b, 0),
            (Binary::Shr, _) => self.numbers.with(Binary::Less, b, 0),
            (_, Some((least, greatest))) => {
                let fits = self.numbers.between(b, least, greatest);
                self.numbers.not(fits)
            }
            _ => return,
        };
        self.forbid(fails);
    }

    fn conditional(&mut self, condition: &Node, then: &Node, otherwise: &Node) -> Done<Value> {
        let condition = self.number(condition)?;
        if let Some(known) = self.numbers.as_constant(condition) {
            return self.value(if known == 0 { otherwise } else { then });
        }
        let (then, otherwise) =
            (self.branch(condition, true, then)?, self.branch(condition, false, otherwise)?);
        Ok(self.merge(condition, &then, &otherwise))
    }

    fn branch(&mut self, condition: Number, taken: bool, body: &Node) -> Done<Value> {
        let outer = self.frame.assumptions.len();
        self.assume(condition, taken, 8);
        self.path.push((condition, taken));
        let value = self.value(body);
        self.path.pop();
        self.frame.assumptions.truncate(outer);
        value
    }

    fn merge(&mut self, condition: Number, then: &Value, otherwise: &Value) -> Value {
        match (then, otherwise) {
            (Value::Number(a), Value::Number(b)) => Value::Number(self.numbers.choose(condition, *a, *b)),
            (Value::Tuple(a), Value::Tuple(b)) => {
                Value::Tuple(a.iter().zip(b.iter()).map(|(a, b)| self.merge(condition, a, b)).collect())
            }
            _ => unreachable!("types were checked"),
        }
    }

    fn block(&mut self, statements: &[Node], result: &Node) -> Done<Value> {
        let outer = self.frame.locals.len();
        for statement in statements {
            let value = self.value(statement)?;
            self.frame.locals.push(value);
        }
        let result = self.value(result);
        self.frame.locals.truncate(outer);
        result
    }

    fn element(&mut self, tuple: &Node, index: u32) -> Done<Value> {
        let Value::Tuple(elements) = self.value(tuple)? else { unreachable!("types were checked") };
        Ok(self.read(elements[index as usize].clone()))
    }

    fn size(&mut self, node: &Node, what: &str, least: u32, most: u32) -> Done<u32> {
        let number = self.number(node)?;
        match self.numbers.as_constant(number).map(u32::try_from) {
            Some(Ok(size)) if (least..=most).contains(&size) => Ok(size),
            _ => Err(Unsupported(format!("{what} must be a constant from {least} to {most}"))),
        }
    }

    fn pick(&mut self, string: &Node, width: &Node, index: &Node) -> Done<Number> {
        let (string, width) = (self.number(string)?, self.size(width, "the width of a lane", 1, MAX_SIZE)?);
        let index = self.number(index)?;
        self.require_at_least(index, 0);
        Ok(self.numbers.lane(string, width, index))
    }

    fn lane(&mut self, body: &Node, index: Number) -> Done<Number> {
        self.frame.locals.push(Value::Number(index));
        let lane = self.number(body);
        self.frame.locals.pop();
        lane
    }

    fn vector(&mut self, count: &Node, width: &Node, body: &Node) -> Done<Number> {
        let width = self.size(width, "the width of a lane", 1, MAX_SIZE)?;
        let count = self.size(count, "the number of lanes", 0, MAX_SIZE / width)?;
        if let Some(any_lane) = self.harmless_lane(count, body) {
            let recipe = Some(Rc::new((body.clone(), self.frame.clone())));
            return Ok(self
                .numbers
                .lanes(Lanes { width, known: vec![None; count as usize], recipe }, &[any_lane]));
        }
        let mut lanes = Vec::new();
        for index in 0..count {
            let index = self.numbers.constant(index);
            lanes.push(self.lane(body, index)?);
        }
        Ok(self.numbers.join(&lanes, width))
    }

    /// The lane at an unknown index, if it always has a value and does nothing else. Then lanes can wait.
    fn harmless_lane(&mut self, count: u32, body: &Node) -> Option<Number> {
        if count <= 2 || body.any(&mut |kind| matches!(kind, Kind::Load | Kind::Store | Kind::Jump)) {
            return None;
        }
        let range = Range::new(I256::ZERO, (count - 1).into());
        let unknown = self.numbers.terms.variable(range.width());
        let index = self.numbers.push(Source::Term(unknown), range, &[]);
        let mut trial = Walk::new(self.numbers, self.frame.clone());
        let (always, lane) = (trial.defined, trial.lane(body, index).ok());
        lane.filter(|_| trial.defined == always)
    }

    fn fold(&mut self, count: &Node, first: &Node, body: &Node) -> Done<Value> {
        let (count, mut so_far) = (self.size(count, "the count of a fold", 0, MAX_SIZE)?, self.value(first)?);
        let outer = self.frame.locals.len();
        for index in 0..count {
            self.frame.locals.extend([so_far, Value::Number(self.numbers.constant(index))]);
            so_far = self.value(body)?;
            self.frame.locals.truncate(outer);
        }
        Ok(so_far)
    }

    /// Whether this path is taken, and the address that `node` gives.
    fn guarded_address(&mut self, node: &Node) -> Done<(Term, Term)> {
        let (address, on_path) = (self.number(node)?, self.on_path());
        Ok((self.numbers.bits(on_path, 0, 1)?, self.numbers.bits(address, 0, self.frame.address_width)?))
    }

    fn access_width(&mut self, node: &Node) -> Done<u32> {
        match self.size(node, "the width of a load or store", 8, MAX_SIZE)? {
            width if width.is_multiple_of(8) => Ok(width),
            width => Err(Unsupported(format!("a load or store of {width} bits is not of whole bytes"))),
        }
    }

    fn load(&mut self, address: &Node, width: &Node) -> Done<Number> {
        let ((guard, address), width) = (self.guarded_address(address)?, self.access_width(width)?);
        self.loads.push(Load { guard, address, width });
        self.numbers.steps += width / 8;
        let terms = &mut self.numbers.terms;
        let byte = |offset: u32| {
            let offset = terms.constant(terms.width(address), offset);
            let address = terms.add(address, offset);
            terms.byte(address)
        };
        let bytes: Vec<Term> = (0..width / 8).map(byte).collect();
        Ok(self.numbers.string(&bytes))
    }

    fn store(&mut self, address: &Node, width: &Node, value: &Node) -> Done<Value> {
        let ((guard, address), width) = (self.guarded_address(address)?, self.access_width(width)?);
        let value = self.number(value)?;
        self.stores.push(Store { guard, address, width, value: self.numbers.slice(value, 0, width) });
        Ok(Value::Tuple(Rc::new([])))
    }

    fn jump(&mut self, target: &Node) -> Done<Value> {
        let (guard, target) = self.guarded_address(target)?;
        self.jumps.push(Jump { guard, target });
        Ok(Value::Tuple(Rc::new([])))
    }

    fn float_width(&mut self, node: &Node) -> Done<u32> {
        match self.size(node, "the width of a float", 16, 128)? {
            width if FloatFormat::WIDTHS.contains(&width) => Ok(width),
            width => Err(Unsupported(format!("a float has 16, 32, 64 or 128 bits, not {width}"))),
        }
    }

    fn float(&mut self, op: FloatOp, width: &Node, nodes: &[Node]) -> Done<Number> {
        let width = self.float_width(width)?;
        let mut operands = [self.number(&nodes[0])?; 3];
        let (from, to) = match op {
            FloatOp::Convert => (width, self.float_width(&nodes[1])?),
            FloatOp::FromInt
                if !Range::signed(FloatOp::INT_WIDTH).contains(&self.numbers.range(operands[0])) =>
            {
                return Err(Unsupported("`float_from_int` takes an integer of at most 130 bits".into()));
            }
            FloatOp::FromInt => (FloatOp::INT_WIDTH, width),
            FloatOp::ToInt => (width, FloatOp::INT_WIDTH),
            _ => {
                for (operand, node) in operands.iter_mut().zip(nodes).skip(1) {
                    *operand = self.number(node)?;
                }
                (width, width)
            }
        };
        let range = if op == FloatOp::ToInt { Range::signed(to) } else { Range::unsigned(to) };
        Ok(self.numbers.push(
            Source::Float { op, from, to, operands, owner: self.frame.owner },
            range,
            &operands,
        ))
    }
}
