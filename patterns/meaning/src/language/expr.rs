//! The resolved tree: every name looked up, every helper inlined, every type checked.

use std::fmt;
use std::sync::Arc;

use ethnum::I256;
use patsel_core::Flags;

use crate::{Binary, FloatOp, Unary};

/// A checked expression. It holds no positions, so equal text in equal scopes gives equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    root: Arc<Node>,
    ty: ExprType,
}

/// What an expression yields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprType {
    /// An integer of any size. A bit string is the integer that it spells.
    Int,
    /// True or false.
    Bool,
    /// Several values; or none, as a `store` yields.
    Tuple(Vec<ExprType>),
}

/// An operation with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What the node does.
    pub kind: Kind,
    /// Its operands, in the order that [`Kind`] gives.
    pub operands: Vec<Node>,
}

/// The operations that are left once sugar is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An integer.
    Int(I256),
    /// `true` or `false`.
    Bool(bool),
    /// Something that the caller knows.
    Input(Input),
    /// A value on the stack of locals, counted from its bottom.
    Local(u32),
    /// An operation on one value.
    Unary(Unary),
    /// An operation on two values, both computed.
    Binary(Binary),
    /// Condition, then, else. `&&` and `||` are this too.
    If,
    /// Each operand but the last becomes a local for those after it. The last is the result.
    Block,
    /// The operands, together.
    Tuple,
    /// One element of a tuple.
    Element(u32),
    /// Bit string, lane width, index.
    Lane,
    /// Count, lane width, and a body that has the index as a local.
    Vector,
    /// Count, first value, and a body that has the value so far and the index as locals.
    Fold,
    /// Address, width.
    Load,
    /// Address, width, value.
    Store,
    /// Target.
    Jump,
    /// The operands' width (the result's, for `FromInt`), the operands, and for `Convert` the new width.
    Float(FloatOp),
}

/// What an expression may ask of its surroundings. Bindings and parameters have the caller's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// The value of a binding.
    Value(u32),
    /// The width of a binding, or of each of its lanes.
    Width(u32),
    /// How many lanes a binding has: one, for a scalar.
    Lanes(u32),
    /// What an analysis knows of a binding.
    Fact(Fact, u32),
    /// A number that depends on the mode.
    Parameter(u32),
}

/// What can be known of a value that is not a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    /// A mask of bits that are zero.
    KnownZeros,
    /// A mask of bits that are one.
    KnownOnes,
    /// How many of the top bits are equal: at least one.
    SignBits,
    /// A mask of the bits that anything uses.
    Demanded,
    /// A power of two that divides an address.
    Alignment,
    /// The number of the address space that a load or a store is in.
    AddressSpace,
    /// Whether a symbol is sure to resolve within this module.
    IsLocal,
    /// Whether all threads of a wave have the same value.
    IsUniform,
    /// Whether the value is poison. Only the meaning of an operation can tell.
    IsPoison,
    /// Whether the defining operation has this flag.
    Has(Flags),
}

const NAMED_FACTS: [(&str, Fact); 9] = [
    ("known_zeros", Fact::KnownZeros),
    ("known_ones", Fact::KnownOnes),
    ("sign_bits", Fact::SignBits),
    ("demanded", Fact::Demanded),
    ("alignment", Fact::Alignment),
    ("address_space", Fact::AddressSpace),
    ("is_local", Fact::IsLocal),
    ("is_uniform", Fact::IsUniform),
    ("is_poison", Fact::IsPoison),
];

impl Fact {
    /// An analysis may report any alignment up to two to this power.
    pub const MAX_ALIGNMENT_LOG2: u32 = u64::BITS - 1;
    /// The size of the number of an address space.
    pub const ADDRESS_SPACE_BITS: u32 = u8::BITS;

    /// The fact that the function `name` asks for.
    pub fn named(name: &str) -> Option<Fact> {
        match name.strip_prefix("has_") {
            Some(flag) => Flags::named(flag).map(Fact::Has),
            None => NAMED_FACTS.iter().find(|(known, _)| *known == name).map(|(_, fact)| *fact),
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = Fact> {
        let flags = Flags::from_bits(u32::MAX).iter().map(|(flag, _)| Fact::Has(flag));
        NAMED_FACTS.iter().map(|(_, fact)| *fact).chain(flags)
    }

    /// Whether the fact is true or false, and not a number.
    pub fn is_bool(self) -> bool {
        matches!(self, Fact::IsLocal | Fact::IsUniform | Fact::IsPoison | Fact::Has(_))
    }

    /// Whether the fact has a bit for each bit of the binding.
    pub fn is_mask(self) -> bool {
        matches!(self, Fact::KnownZeros | Fact::KnownOnes | Fact::Demanded)
    }
}

impl Input {
    /// The binding that this is about.
    pub fn binding(self) -> Option<u32> {
        match self {
            Input::Value(binding) | Input::Width(binding) | Input::Lanes(binding) => Some(binding),
            Input::Fact(_, binding) => Some(binding),
            Input::Parameter(_) => None,
        }
    }
}

impl Expr {
    /// The expression with this tree, which must yield `ty`.
    pub fn new(root: Node, ty: ExprType) -> Expr {
        Expr { root: Arc::new(root), ty }
    }

    /// The bits of the float nearest to a decimal with a point, such as `-0.5`, at the width of `binding`.
    pub fn float(text: &str, binding: u32) -> Option<Expr> {
        let bits = |width| Some(Node::int(crate::FloatFormat::parse(text, width)?.as_i256()));
        let [first, others @ ..] = crate::FloatFormat::WIDTHS;
        let root = others.into_iter().try_fold(bits(first)?, |otherwise, width| {
            let is_it =
                Node::binary(Binary::Equal, Node::leaf(Kind::Input(Input::Width(binding))), Node::int(width));
            Some(Node::new(Kind::If, vec![is_it, bits(width)?, otherwise]))
        });
        Some(Expr::new(root?, ExprType::Int))
    }

    /// The expression that is just `value`.
    pub fn int(value: impl Into<I256>) -> Expr {
        Expr::new(Node::int(value), ExprType::Int)
    }

    /// The expression `true` or `false`.
    pub fn bool(value: bool) -> Expr {
        Expr::new(Node::leaf(Kind::Bool(value)), ExprType::Bool)
    }

    /// The expression that only reads `input`.
    pub fn input(input: Input) -> Expr {
        let is_bool = matches!(input, Input::Fact(fact, _) if fact.is_bool());
        Expr::new(Node::leaf(Kind::Input(input)), if is_bool { ExprType::Bool } else { ExprType::Int })
    }

    /// `self && other`, of two conditions.
    pub fn and(&self, other: &Expr) -> Expr {
        debug_assert!(self.ty == ExprType::Bool && other.ty == ExprType::Bool);
        if other.as_bool() == Some(true) {
            return self.clone();
        }
        let operands = vec![self.root().clone(), other.root().clone(), Node::leaf(Kind::Bool(false))];
        Expr::new(Node::new(Kind::If, operands), ExprType::Bool)
    }

    /// The conditions that `&&` joins at the top, from left to right.
    pub fn conjuncts(&self) -> Vec<Expr> {
        let (mut waiting, mut found) = (vec![self.root()], Vec::new());
        while let Some(node) = waiting.pop() {
            match (node.kind, &node.operands[..]) {
                (Kind::If, [first, second, Node { kind: Kind::Bool(false), .. }]) => {
                    waiting.extend([second, first])
                }
                (Kind::Bool(true), _) => {}
                _ => found.push(Expr::new(node.clone(), ExprType::Bool)),
            }
        }
        found
    }

    /// `self == other`, of two integers or two conditions.
    pub fn equals(&self, other: &Expr) -> Expr {
        debug_assert!(self.ty == other.ty);
        Expr::new(Node::binary(Binary::Equal, self.root().clone(), other.root().clone()), ExprType::Bool)
    }

    /// An operator that gives an integer, on two integers.
    pub fn combined(&self, op: Binary, other: &Expr) -> Expr {
        Expr::new(Node::binary(op, self.root().clone(), other.root().clone()), ExprType::Int)
    }

    /// What it yields.
    pub fn ty(&self) -> &ExprType {
        &self.ty
    }

    /// The top of the tree.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// Its value, if it is an integer that depends on nothing.
    pub fn as_int(&self) -> Option<I256> {
        if let Kind::Int(value) = self.root.kind { Some(value) } else { None }
    }

    /// Its value, if it is a condition that depends on nothing.
    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.root.kind { Some(value) } else { None }
    }

    /// All that it asks of its surroundings, sorted, each once.
    pub fn inputs(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.root.any(&mut |kind| {
            if let Kind::Input(input) = kind {
                inputs.push(*input);
            }
            false
        });
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// The bindings that it mentions in any way, sorted, each once.
    pub fn bindings(&self) -> Vec<u32> {
        let mut bindings: Vec<u32> = self.inputs().into_iter().filter_map(Input::binding).collect();
        bindings.sort_unstable();
        bindings.dedup();
        bindings
    }

    /// Whether it uses vectors, memory, jumps or floats, which only a meaning may: they have no Rust form.
    pub fn is_meaning_only(&self) -> bool {
        use Kind::{Float, Fold, Jump, Lane, Load, Store, Vector};
        self.root.any(&mut |kind| matches!(kind, Lane | Vector | Fold | Load | Store | Jump | Float(_)))
    }

    /// Whether it holds a `load`.
    pub fn loads(&self) -> bool {
        self.root.any(&mut |kind| matches!(kind, Kind::Load))
    }

    /// Whether it holds a `store`.
    pub fn stores(&self) -> bool {
        self.root.any(&mut |kind| matches!(kind, Kind::Store))
    }

    /// Whether it holds a `jump`.
    pub fn jumps(&self) -> bool {
        self.root.any(&mut |kind| matches!(kind, Kind::Jump))
    }

    /// The same expression over other bindings.
    pub fn renumber(&self, mut number: impl FnMut(u32) -> u32) -> Expr {
        self.substitute(|input| {
            Some(Expr::input(match input {
                Input::Value(binding) => Input::Value(number(binding)),
                Input::Width(binding) => Input::Width(number(binding)),
                Input::Lanes(binding) => Input::Lanes(number(binding)),
                Input::Fact(fact, binding) => Input::Fact(fact, number(binding)),
                Input::Parameter(_) => return None,
            }))
        })
    }

    /// Replaces each input for which `replacement` gives an expression, which must have the input's type.
    pub fn substitute(&self, mut replacement: impl FnMut(Input) -> Option<Expr>) -> Expr {
        let root = self.root.map_leaves(0, &mut |leaf, locals| {
            let Kind::Input(input) = leaf else { return None };
            Some(replacement(input)?.root.map_leaves(0, &mut |leaf, _| match leaf {
                Kind::Local(slot) => Some(Node::leaf(Kind::Local(slot + locals))),
                _ => None,
            }))
        });
        Expr::new(root, self.ty.clone())
    }
}

impl Node {
    /// Builds a node, and folds it if its operands are constants.
    pub(crate) fn new(kind: Kind, mut operands: Vec<Node>) -> Node {
        let constant = |index: usize| operands[index].constant();
        let folded = match kind {
            Kind::Unary(op) => constant(0).and_then(|a| op.apply(a).ok()).map(|value| (value, op.is_test())),
            Kind::Binary(op) => {
                let is_bool = op.is_test() || matches!(operands[0].kind, Kind::Bool(_));
                constant(0).zip(constant(1)).and_then(|(a, b)| op.apply(a, b).ok()).zip(Some(is_bool))
            }
            Kind::If => match operands[0].kind {
                Kind::Bool(condition) => return operands.swap_remove(if condition { 1 } else { 2 }),
                _ => None,
            },
            Kind::Block if operands.len() == 1 => return operands.swap_remove(0),
            _ => None,
        };
        match folded {
            Some((value, true)) => Node::leaf(Kind::Bool(value != 0)),
            Some((value, false)) => Node::int(value),
            None => Node { kind, operands },
        }
    }

    pub(crate) fn leaf(kind: Kind) -> Node {
        Node { kind, operands: Vec::new() }
    }

    pub(crate) fn int(value: impl Into<I256>) -> Node {
        Node::leaf(Kind::Int(value.into()))
    }

    pub(crate) fn unary(op: Unary, a: Node) -> Node {
        Node::new(Kind::Unary(op), vec![a])
    }

    pub(crate) fn binary(op: Binary, a: Node, b: Node) -> Node {
        Node::new(Kind::Binary(op), vec![a, b])
    }

    fn constant(&self) -> Option<I256> {
        match self.kind {
            Kind::Int(value) => Some(value),
            Kind::Bool(value) => Some(I256::from(value)),
            _ => None,
        }
    }

    /// Whether `test` holds anywhere in the tree.
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Kind) -> bool) -> bool {
        if test(&self.kind) {
            return true;
        }
        for operand in &self.operands {
            if operand.any(test) {
                return true;
            }
        }
        false
    }

    /// Copies the tree. `map` sees each leaf with the number of locals in scope there.
    fn map_leaves(&self, locals: u32, map: &mut dyn FnMut(Kind, u32) -> Option<Node>) -> Node {
        if self.operands.is_empty() {
            return map(self.kind, locals).unwrap_or_else(|| self.clone());
        }
        let mut operands = Vec::with_capacity(self.operands.len());
        for (index, operand) in (0..).zip(&self.operands) {
            let added = match (self.kind, index) {
                (Kind::Block, _) => index,
                (Kind::Vector, 2) => 1,
                (Kind::Fold, 2) => 2,
                _ => 0,
            };
            operands.push(operand.map_leaves(locals + added, map));
        }
        Node::new(self.kind, operands)
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fact::Has(flags) => flags.iter().try_for_each(|(_, name)| write!(f, "has_{name}")),
            _ => NAMED_FACTS
                .iter()
                .filter(|(_, fact)| fact == self)
                .try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}

impl fmt::Display for ExprType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ExprType::Int => f.write_str("int"),
            ExprType::Bool => f.write_str("bool"),
            ExprType::Tuple(elements) => {
                write!(f, "({})", elements.iter().map(ExprType::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// A prefix form that differs whenever the expressions do, for digests.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Int(value) => return write!(f, "{value}"),
            Kind::Bool(value) => return write!(f, "{value}"),
            Kind::Local(slot) => return write!(f, "%{slot}"),
            Kind::Input(Input::Value(binding)) => return write!(f, "${binding}"),
            Kind::Input(Input::Fact(fact, binding)) => return write!(f, "{fact}({binding})"),
            Kind::Input(input) => return write!(f, "{input:?}"),
            Kind::Unary(op) => write!(f, "({op:?}")?,
            Kind::Binary(op) => write!(f, "({op:?}")?,
            kind => write!(f, "({kind:?}")?,
        }
        self.operands.iter().try_for_each(|operand| write!(f, " {operand}"))?;
        f.write_str(")")
    }
}
