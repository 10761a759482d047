//! How IR values lie in registers: what a rule may assume of its inputs, and must keep true of its result.

use patsel_core::{Op, Type};
use patsel_meaning::{Number, Term};

use super::builder::{Builder, Built, Fault};
use super::{Notation, Role, Shown};
use crate::model::{ClassId, Extension, NodeId, NodeKind, RuleKind};

/// Unknown bits come in pieces of at most this many, and a message shows as many of a register.
const PIECE: u32 = 64;

/// A register that holds a result, or one part of a split result.
pub struct Part {
    contents: Number,
    size: u32,
    ty: Type,
    /// Each class whose promise it must keep, and what a register of that class then holds.
    owed: Vec<(ClassId, Number)>,
}

fn is_mask_vector(ty: Type) -> bool {
    ty.is_vector() && ty.width() == 1
}

impl Builder<'_> {
    pub fn class_size(&self, class: ClassId) -> u32 {
        self.program.machine.classes[class].full_type(self.mode).size()
    }

    fn homes(&self, ty: Type) -> Vec<ClassId> {
        self.program.homes(ty, self.mode, &self.rule.condition)
    }

    /// The classes that a `Copy` written for `class` is used for, where it moves a value of type `ty`.
    fn moved_by(&self, class: ClassId, ty: Type) -> Vec<ClassId> {
        let homes = self
            .homes(ty)
            .into_iter()
            .filter(|&home| home != class && self.program.machine.overlap(home, class));
        [class].into_iter().chain(homes).collect()
    }

    /// What lies above the IR value `node` in a register of `class`. It depends on where the value comes from.
    fn above(&self, node: NodeId, class: ClassId) -> Extension {
        let (machine, ty) = (&self.program.machine, self.ty(node));
        let sources = match self.rule.nodes[node].class {
            Some(source) if self.rule.kind == RuleKind::Copy => self.moved_by(source, ty),
            _ => self.homes(ty),
        };
        let promisers =
            sources.into_iter().flat_map(|source| machine.promisers(source, class, ty, self.mode));
        machine.common_promise(&promisers.collect::<Vec<_>>(), ty, self.class_size(class), self.mode)
    }

    /// The classes whose promises a result of type `ty` must keep, where `node` leaves it.
    fn creditors(&self, node: NodeId, ty: Type) -> Vec<ClassId> {
        let mut classes = match (self.rule.class, self.rule.nodes[node].class) {
            (Some(destination), _) => self.moved_by(destination, ty),
            (_, Some(own)) if self.is_machine_value(node) => {
                let promisers = |home| self.program.machine.promisers(home, own, ty, self.mode);
                self.homes(ty).into_iter().flat_map(promisers).collect()
            }
            _ => self.homes(ty),
        };
        classes.sort_unstable();
        classes.dedup();
        classes
    }

    pub fn last_step(&self, mut node: NodeId) -> NodeId {
        while let NodeKind::Sequence(steps) = self.kind(node) {
            node = steps[steps.len() - 1];
        }
        node
    }

    /// The bits of a machine value, or those that the machine has for an IR value.
    pub fn contents(&mut self, node: NodeId) -> Built<Number> {
        let node = self.last_step(node);
        if self.is_machine_value(node) { self.output(node, 0) } else { self.settled(node) }
    }

    /// Where an operation's result is poison, its register holds anything. A leaf's bits already are anything.
    fn settled(&mut self, node: NodeId) -> Built<Number> {
        if let Some(number) = self.progress[node].settled {
            return Ok(number);
        }
        let (ty, NodeKind::Op(written)) = (self.ty(node), self.kind(node)) else { return self.whole(node) };
        let number = if self.rule.is_left(node) {
            self.arbitrary_where_poison(node)?
        } else if written.op == Op::PAIR {
            let halves = [self.settled(written.operands[0])?, self.settled(written.operands[1])?];
            self.lowering.join(&halves, ty.size() / 2)
        } else {
            let whole = self.settled(written.operands[0])?;
            self.lowering.slice(whole, if written.op == Op::HIGH_HALF { ty.size() } else { 0 }, ty.size())
        };
        self.progress[node].settled = Some(number);
        Ok(number)
    }

    /// What an instruction finds when it reads `node` from a register of `class`.
    pub fn register(&mut self, node: NodeId, class: ClassId) -> Built<Number> {
        let node = self.last_step(node);
        if let Some(number) = self.registers.get(&(node, class)) {
            return Ok(*number);
        }
        let (contents, ty, size) = (self.contents(node)?, self.ty(node), self.class_size(class));
        let number = if size <= ty.size() {
            self.lowering.slice(contents, 0, size)
        } else if self.is_machine_value(node) {
            self.extend(node, contents, Extension::Unknown, size)?
        } else if is_mask_vector(ty) {
            let mut lanes = Vec::new();
            for index in 0..ty.lanes() {
                let bit = self.lowering.bits(contents, index, 1)?;
                lanes.push(self.terms().sext(bit, size / ty.lanes()));
            }
            self.string(&lanes)
        } else {
            self.extend(node, contents, self.above(node, class), size)?
        };
        self.registers.insert((node, class), number);
        Ok(number)
    }

    /// Fills a register of `size` bits with the value of `node` and what lies above it.
    fn extend(&mut self, node: NodeId, value: Number, extension: Extension, size: u32) -> Built<Number> {
        let used = self.ty(node).size();
        if extension == Extension::Zero {
            return Ok(value);
        }
        let (sign, mut pieces) = (self.lowering.bits(value, used - 1, 1)?, Vec::new());
        for low in (0..size).step_by(PIECE as usize) {
            let width = PIECE.min(size - low);
            let kept = used.saturating_sub(low).min(width);
            let below = if kept > 0 { Some(self.lowering.bits(value, low, kept)?) } else { None };
            pieces.push(match (below, extension) {
                (Some(below), _) if kept == width => below,
                (below, Extension::Sign) => self.terms().sext(below.unwrap_or(sign), width),
                (None, _) => self.unknown(width, Role::Choice, node, 0),
                (Some(below), _) => {
                    let above = self.terms().variable(width - kept);
                    let piece = self.terms().concat(above, below);
                    self.declare(above, if low == 0 { Role::Above(piece) } else { Role::Choice }, node, 0);
                    piece
                }
            });
        }
        Ok(self.join_pieces(&pieces))
    }

    fn join_pieces(&mut self, pieces: &[Term]) -> Number {
        let numbers: Vec<Number> = pieces.iter().map(|piece| self.lowering.unsigned(*piece)).collect();
        if let [only] = numbers[..] { only } else { self.lowering.join(&numbers, PIECE) }
    }

    pub fn arbitrary_bits(&mut self, node: NodeId, size: u32) -> Number {
        let lows = (0..size).step_by(PIECE as usize);
        let pieces: Vec<Term> =
            lows.map(|low| self.unknown(PIECE.min(size - low), Role::Choice, node, 0)).collect();
        self.join_pieces(&pieces)
    }

    fn in_class(&mut self, node: NodeId, class: Option<ClassId>) -> Built<Number> {
        match class {
            Some(class) => self.register(node, class),
            None => self.contents(node),
        }
    }

    pub fn register_pair(&mut self, node: NodeId, halves: &[NodeId]) -> Built<Number> {
        let class = self.rule.nodes[node].class.and_then(|class| self.program.machine.classes[class].halves);
        let halves = [self.in_class(halves[0], class)?, self.in_class(halves[1], class)?];
        Ok(self.lowering.join(&halves, self.subject.type_of(node).size() / 2))
    }

    pub fn register_half(&mut self, node: NodeId, whole: NodeId, is_high: bool) -> Built<Number> {
        let (half, size) = (self.rule.nodes[node].class, self.ty(node).size());
        let mut classes = self.program.machine.classes.iter();
        let class = classes.find(|(_, class)| half.is_some() && class.halves == half).map(|(id, _)| id);
        let whole = self.in_class(whole, self.rule.nodes[whole].class.or(class))?;
        Ok(self.lowering.slice(whole, if is_high { size } else { 0 }, size))
    }

    /// The registers in which `node` leaves a value of type `ty`, lowest first.
    pub fn parts(&mut self, node: NodeId, ty: Type) -> Built<Vec<Part>> {
        let node = self.last_step(node);
        let written_class = self.rule.nodes[node].class;
        if let (NodeKind::Op(pair), Some(half), None) = (self.kind(node), ty.half(), written_class)
            && pair.op == Op::PAIR
            && !self.rule.is_left(node)
        {
            let mut parts = self.parts(pair.operands[0], half)?;
            parts.extend(self.parts(pair.operands[1], half)?);
            return Ok(parts);
        }
        let own = written_class.or_else(|| self.homes(self.ty(node)).first().copied());
        let holds = |class: &ClassId| self.program.machine.classes[*class].holds(ty, self.mode);
        let class = self.rule.class.or(own.filter(holds)).or_else(|| self.homes(ty).first().copied()).or(own);
        // A value that changes class keeps only what both classes promise.
        let contents = match (own, class) {
            (Some(own), Some(class)) if self.class_size(own) >= self.class_size(class) => {
                self.register(node, own)?
            }
            _ => self.in_class(node, class)?,
        };
        let size = class.map_or(ty.size(), |class| self.class_size(class));
        let mut owed = Vec::new();
        for class in self.creditors(node, ty) {
            if self.class_size(class) > ty.size() {
                owed.push((class, self.register(node, class)?));
            }
        }
        Ok(vec![Part { contents, size, ty, owed }])
    }

    /// One lane of the value of type `ty` that `parts` hold.
    pub fn lane_in(&mut self, parts: &[Part], ty: Type, index: u32) -> Built<Term> {
        if !ty.is_vector() {
            let mut bits = self.lowering.bits(parts[0].contents, 0, parts[0].ty.size())?;
            for part in &parts[1..] {
                let higher = self.lowering.bits(part.contents, 0, part.ty.size())?;
                bits = self.terms().concat(higher, bits);
            }
            return Ok(bits);
        }
        let mut index = index;
        for part in parts {
            if index < part.ty.lanes() {
                let stride =
                    if is_mask_vector(ty) { (part.size / part.ty.lanes()).max(1) } else { ty.width() };
                return self.lowering.bits(part.contents, index * stride, ty.width());
            }
            index -= part.ty.lanes();
        }
        unreachable!("the parts have all the lanes")
    }

    /// What a class promises of a register must hold even where the value is poison, since later rules rely on it.
    pub fn keep_promises(&mut self, part: &Part) -> Built<()> {
        part.owed.iter().try_for_each(|&(class, contents)| self.keep_promise(class, contents, part.ty))
    }

    fn keep_promise(&mut self, class: ClassId, contents: Number, ty: Type) -> Built<()> {
        let size = self.class_size(class);
        let name = &self.program.machine.classes[class].name;
        if is_mask_vector(ty) {
            let stride = size / ty.lanes();
            for index in self.lanes_to_check(ty) {
                let bits = self.lowering.bits(contents, index * stride, stride)?;
                let first = self.terms().extract(bits, 0, 1);
                let repeated = self.terms().sext(first, stride);
                let differs = self.terms().ne(bits, repeated);
                self.fail(differs, |_| {
                    Fault::new(format!(
                        "the {stride} bits of `{name}` that hold a lane of {ty} are not all equal"
                    ))
                    .show(Shown::new(
                        format!("bits of lane {index}"),
                        bits,
                        Notation::Hex,
                    ))
                });
            }
            return Ok(());
        }
        let (fill, words) = match self.program.machine.classes[class].extension(ty, self.mode) {
            None | Some(Extension::Unknown) => return Ok(()),
            Some(Extension::Zero) => (self.never, "zero-extended"),
            Some(Extension::Sign) => (self.lowering.bits(contents, ty.size() - 1, 1)?, "sign-extended"),
        };
        let register = self.lowering.bits(contents, 0, size.min(PIECE))?;
        for low in (ty.size()..size).step_by(PIECE as usize) {
            let above = self.lowering.bits(contents, low, PIECE.min(size - low))?;
            let wanted = self.terms().sext(fill, PIECE.min(size - low));
            let differs = self.terms().ne(above, wanted);
            self.fail(differs, |_| {
                Fault::new(format!("the {ty} result is not {words}, as `{name}` promises"))
                    .help("other rules rely on the promise, so it must hold even where the result is poison")
                    .show(Shown::new("result's register", register, Notation::Hex))
            });
        }
        Ok(())
    }
}
