//! The built-in functions: their types, and the core operations that they stand for.

use super::resolve::{Checked, Resolver, Type, Typed};
use super::syntax::{Extent, Form, Syntax};
use crate::{Binary, ExprType, Fact, FloatOp, Input, Kind, Node, Scope, Unary};

#[derive(Clone, Copy)]
enum Builtin {
    Width,
    Lanes,
    Ones,
    Fact(Fact),
    KnownZero,
    Unary(Unary),
    Binary(Binary),
    /// Takes a width, or the one that its operand carries.
    Sized(Binary),
    Bit,
    Bits,
    Lane,
    Vector,
    Fold,
    Load,
    Store,
    Jump,
    Float(FloatOp),
}

/// Each function but the facts, with its parameters.
fn find(name: &str) -> Option<(Builtin, &'static [&'static str])> {
    BUILTINS.iter().find(|(known, ..)| *known == name).map(|(_, parameters, builtin)| (*builtin, *parameters))
}

const BUILTINS: &[(&str, &[&str], Builtin)] = &[
    ("width", &["x"], Builtin::Width),
    ("signed", &["x"], Builtin::Sized(Binary::Signed)),
    ("wrap", &["value", "width"], Builtin::Sized(Binary::Wrap)),
    ("ones", &["x"], Builtin::Ones),
    ("lanes", &["x"], Builtin::Lanes),
    ("known_zero", &["x", "mask"], Builtin::KnownZero),
    ("int", &["condition"], Builtin::Unary(Unary::ToInt)),
    ("abs", &["value"], Builtin::Unary(Unary::Abs)),
    ("is_power_of_two", &["value"], Builtin::Unary(Unary::IsPowerOfTwo)),
    ("log2", &["value"], Builtin::Unary(Unary::Log2)),
    ("popcount", &["value"], Builtin::Unary(Unary::Popcount)),
    ("min", &["a", "b"], Builtin::Binary(Binary::Min)),
    ("max", &["a", "b"], Builtin::Binary(Binary::Max)),
    ("trailing_zeros", &["x"], Builtin::Sized(Binary::TrailingZeros)),
    ("leading_zeros", &["x"], Builtin::Sized(Binary::LeadingZeros)),
    ("reverse_bits", &["x"], Builtin::Sized(Binary::ReverseBits)),
    ("swap_bytes", &["x"], Builtin::Sized(Binary::SwapBytes)),
    ("bit", &["value", "index"], Builtin::Bit),
    ("bits", &["value", "high", "low"], Builtin::Bits),
    ("lane", &["value", "width", "index"], Builtin::Lane),
    ("vector", &["count", "width", "|i| lane"], Builtin::Vector),
    ("fold", &["count", "first", "|so_far, i| next"], Builtin::Fold),
    ("load", &["address", "width"], Builtin::Load),
    ("store", &["address", "width", "value"], Builtin::Store),
    ("jump", &["target"], Builtin::Jump),
    ("float_add", &["a", "b"], Builtin::Float(FloatOp::Add)),
    ("float_sub", &["a", "b"], Builtin::Float(FloatOp::Sub)),
    ("float_mul", &["a", "b"], Builtin::Float(FloatOp::Mul)),
    ("float_div", &["a", "b"], Builtin::Float(FloatOp::Div)),
    ("float_rem", &["a", "b"], Builtin::Float(FloatOp::Rem)),
    ("float_sqrt", &["a"], Builtin::Float(FloatOp::Sqrt)),
    ("float_fma", &["a", "b", "c"], Builtin::Float(FloatOp::Fma)),
    ("float_convert", &["a", "width"], Builtin::Float(FloatOp::Convert)),
    ("float_from_int", &["value", "width"], Builtin::Float(FloatOp::FromInt)),
    ("float_to_int", &["a"], Builtin::Float(FloatOp::ToInt)),
];

/// Each built-in function, with its parameters.
pub fn built_in_functions() -> impl Iterator<Item = (String, &'static [&'static str])> {
    let functions = BUILTINS.iter().map(|(name, parameters, _)| (name.to_string(), *parameters));
    functions.chain(Fact::all().map(|fact| (fact.to_string(), &["x"][..])))
}

pub fn names() -> Vec<String> {
    built_in_functions().map(|(name, _)| name).collect()
}

fn input(input: Input) -> Node {
    Node::leaf(Kind::Input(input))
}

impl<S: Scope> Resolver<'_, S> {
    /// Resolves a call, if `name` is built in.
    pub fn builtin(&mut self, name: &str, arguments: &[Syntax], at: Extent) -> Option<Checked<Typed>> {
        let (builtin, parameters) =
            find(name).or_else(|| Some((Builtin::Fact(Fact::named(name)?), &["x"][..])))?;
        let gives_width = matches!(builtin, Builtin::Sized(_)) && arguments.len() == 2;
        if arguments.len() != parameters.len() && !gives_width {
            return Some(Err(
                self.error(at, format!("`{name}` is called as `{name}({})`", parameters.join(", ")))
            ));
        }
        Some(match builtin {
            Builtin::Width | Builtin::Ones => self.width_or_ones(builtin, &arguments[0]),
            Builtin::Lanes | Builtin::Fact(_) | Builtin::KnownZero => self.about_binding(builtin, arguments),
            Builtin::Unary(op) => self.unary(op, &arguments[0]),
            Builtin::Sized(op) => self.sized(op, arguments),
            Builtin::Bits => self.bits(arguments),
            Builtin::Vector => self.vector(arguments),
            Builtin::Fold => self.fold(arguments),
            Builtin::Float(op) => self.float(op, arguments),
            _ => self.ints(arguments).map(|operands| on_ints(builtin, operands)),
        })
    }

    fn ints(&mut self, arguments: &[Syntax]) -> Checked<Vec<Node>> {
        let mut nodes = Vec::with_capacity(arguments.len());
        for argument in arguments {
            nodes.push(self.int(argument)?);
        }
        Ok(nodes)
    }

    fn carried_width(&self, ty: &Type, at: Extent) -> Checked<Node> {
        match ty {
            Type::Int(Some(width)) => Ok(width.clone()),
            _ => Err(self
                .error(at, "this value has no width")
                .help("a binding, a lane and a load have one; `wrap(value, width)` gives one")),
        }
    }

    fn width_or_ones(&mut self, builtin: Builtin, x: &Syntax) -> Checked<Typed> {
        let ty = self.argument(x)?.ty;
        let width = self.carried_width(&ty, x.at)?;
        Ok(match builtin {
            Builtin::Ones => Typed::sized(Node::binary(Binary::Wrap, Node::int(-1), width.clone()), width),
            _ => Typed::int(width),
        })
    }

    fn about_binding(&mut self, builtin: Builtin, arguments: &[Syntax]) -> Checked<Typed> {
        let Kind::Input(Input::Value(binding)) = self.argument(&arguments[0])?.node.kind else {
            return Err(self.error(arguments[0].at, "expected a binding of the pattern"));
        };
        let fact = |fact| input(Input::Fact(fact, binding));
        Ok(match builtin {
            Builtin::Fact(which) if which.is_bool() => Typed::bool(fact(which)),
            Builtin::Fact(which) if which.is_mask() => {
                Typed::sized(fact(which), input(Input::Width(binding)))
            }
            Builtin::Fact(which) => Typed::int(fact(which)),
            Builtin::KnownZero => {
                let unknown = Node::unary(Unary::Complement, fact(Fact::KnownZeros));
                let unknown = Node::binary(Binary::And, self.int(&arguments[1])?, unknown);
                let unknown = Node::binary(Binary::Wrap, unknown, input(Input::Width(binding)));
                Typed::bool(Node::binary(Binary::Equal, unknown, Node::int(0)))
            }
            _ => Typed::int(input(Input::Lanes(binding))),
        })
    }

    fn unary(&mut self, op: Unary, operand: &Syntax) -> Checked<Typed> {
        let node = Node::unary(op, if op == Unary::ToInt { self.bool(operand)? } else { self.int(operand)? });
        Ok(if op.is_test() { Typed::bool(node) } else { Typed::int(node) })
    }

    fn sized(&mut self, op: Binary, arguments: &[Syntax]) -> Checked<Typed> {
        let value = self.value(&arguments[0])?;
        let width = match arguments.get(1) {
            Some(width) => self.int(width)?,
            None => self.carried_width(&value.ty, arguments[0].at)?,
        };
        let node = Node::binary(op, self.expect(value, ExprType::Int, arguments[0].at)?, width.clone());
        let keeps_width = matches!(op, Binary::Wrap | Binary::ReverseBits | Binary::SwapBytes);
        Ok(if keeps_width { Typed::sized(node, width) } else { Typed::int(node) })
    }

    fn bits(&mut self, arguments: &[Syntax]) -> Checked<Typed> {
        let mut statements = Vec::new();
        let low = Typed::int(self.int(&arguments[2])?);
        let low = self.share(low, &mut statements).node;
        let (value, high) = (self.int(&arguments[0])?, self.int(&arguments[1])?);
        let width = Node::binary(Binary::Add, Node::binary(Binary::Sub, high, low.clone()), Node::int(1));
        let field = Node::binary(Binary::Wrap, Node::binary(Binary::Shr, value, low), width.clone());
        Ok(self.close(statements, Typed::sized(field, width)))
    }

    /// The body of a closure whose parameters have `types`.
    fn closure(&mut self, syntax: &Syntax, types: &[Type]) -> Checked<Typed> {
        let (patterns, body) = match &syntax.form {
            Form::Closure(patterns, body) if patterns.len() == types.len() => (patterns, body),
            _ if types.len() == 1 => return Err(self.error(syntax.at, "expected a closure, `|i| ...`")),
            _ => return Err(self.error(syntax.at, "expected a closure, `|so_far, i| ...`")),
        };
        let (names, locals) = (self.names.len(), self.locals);
        for (pattern, ty) in patterns.iter().zip(types) {
            let parameter = self.local(ty.clone());
            self.declare(pattern, parameter)?;
        }
        let mut result = self.value(body)?;
        result.ty.keep_within(locals);
        self.names.truncate(names);
        self.locals = locals;
        Ok(result)
    }

    fn vector(&mut self, arguments: &[Syntax]) -> Checked<Typed> {
        let mut operands = self.ints(&arguments[..2])?;
        let lane = self.closure(&arguments[2], &[Type::Int(None)])?;
        operands.push(self.expect(lane, ExprType::Int, arguments[2].at)?);
        Ok(Typed::int(Node::new(Kind::Vector, operands)))
    }

    fn fold(&mut self, arguments: &[Syntax]) -> Checked<Typed> {
        let (count, first) = (self.int(&arguments[0])?, self.value(&arguments[1])?);
        let mut ty = first.ty;
        // The value so far keeps a width only if the body keeps it too.
        loop {
            let next = self.closure(&arguments[2], &[ty.clone(), Type::Int(None)])?;
            match ty.join(&next.ty) {
                Some(joined) if joined != ty => ty = joined,
                Some(_) => {
                    return Ok(Typed::new(Node::new(Kind::Fold, vec![count, first.node, next.node]), ty));
                }
                None => {
                    let message = format!("expected `{}`, found `{}`", ty.public(), next.ty.public());
                    return Err(self.error(arguments[2].at, message));
                }
            }
        }
    }

    fn float(&mut self, op: FloatOp, arguments: &[Syntax]) -> Checked<Typed> {
        let (mut operands, mut sized) = (Vec::new(), Type::Int(None));
        for (index, argument) in arguments.iter().enumerate() {
            let typed = self.value(argument)?;
            if sized == Type::Int(None) && (index == 0 || op != FloatOp::Convert) {
                sized = typed.ty.clone();
            }
            operands.push(self.expect(typed, ExprType::Int, argument.at)?);
        }
        let width = match op {
            FloatOp::FromInt => operands.remove(1),
            _ => self.carried_width(&sized, arguments[0].at)?,
        };
        operands.insert(0, width);
        let result_width = operands[if op == FloatOp::Convert { 2 } else { 0 }].clone();
        let node = Node::new(Kind::Float(op), operands);
        Ok(if op == FloatOp::ToInt { Typed::int(node) } else { Typed::sized(node, result_width) })
    }
}

/// The functions whose arguments are all plain integers.
fn on_ints(builtin: Builtin, operands: Vec<Node>) -> Typed {
    let sized = |kind, operands: Vec<Node>| {
        let width = operands[1].clone();
        Typed::sized(Node::new(kind, operands), width)
    };
    match builtin {
        Builtin::Binary(op) => Typed::int(Node::new(Kind::Binary(op), operands)),
        Builtin::Bit => {
            let bit =
                Node::binary(Binary::Wrap, Node::new(Kind::Binary(Binary::Shr), operands), Node::int(1));
            Typed::bool(Node::binary(Binary::Equal, bit, Node::int(1)))
        }
        Builtin::Lane => sized(Kind::Lane, operands),
        Builtin::Load => sized(Kind::Load, operands),
        Builtin::Store => Typed::new(Node::new(Kind::Store, operands), Type::UNIT),
        Builtin::Jump => Typed::new(Node::new(Kind::Jump, operands), Type::UNIT),
        _ => unreachable!("the others are resolved by their own methods"),
    }
}
