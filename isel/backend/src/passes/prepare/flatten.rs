//! Takes composite values apart.

use super::vectors;
use crate::boundary::{JOIN, PART};
use crate::context::editor::{Editor, Values, is_lane_wise};
use crate::context::parts::{Layout, is_composite, layout};
use crate::context::scalarize::{self, Lanes};
use patsel_core::{Op, Type};
use patsel_ir::{Result, Value, host};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Replaces every operation on a composite value with operations on its parts.
pub(super) fn run(e: &mut Editor) -> Result<()> {
    if !e.ir.values().any(|value| is_composite(e, e.ir.ty(value))) {
        return Ok(());
    }
    let mut flattener = Flattener::default();
    for &block in e.ir.flow().order.blocks() {
        e.walk(block, |e, value| flattener.visit(e, value))?;
    }
    for phi in std::mem::take(&mut flattener.phis) {
        let phis = flattener.parts[&phi].clone();
        for (index, incoming) in e.operands(phi).into_iter().enumerate() {
            e.cursor = e.place_of_use(phi, index);
            let parts = flattener.parts_of(e, incoming)?;
            phis.iter().zip(&*parts).for_each(|(&phi, &part)| e.ir.push_operand(phi, part));
        }
        e.ir.remove(phi);
    }
    Ok(())
}

#[derive(Default)]
struct Flattener {
    parts: FxHashMap<Value, Rc<[Value]>>,
    /// Composite phis, whose parts get their operands last.
    phis: Vec<Value>,
}

impl Flattener {
    fn visit(&mut self, e: &mut Editor, value: Value) -> Result<()> {
        let ty = e.ir.ty(value);
        let is_whole = |&value: &Value| !is_composite(e, e.ir.ty(value));
        if is_whole(&value) && e.ir.operands(value).iter().all(is_whole) {
            return Ok(());
        }
        let parts = self.compute(e, value)?;
        if !is_composite(e, ty) {
            e.supersede(value, parts.first().copied());
            return Ok(());
        }
        self.parts.insert(value, parts.as_slice().into());
        if e.ir.op(value) == host::PHI {
            self.phis.push(value)
        } else {
            e.ir.remove(value)
        }
        Ok(())
    }

    /// The parts of the result of `value`.
    fn compute(&self, e: &mut Editor, value: Value) -> Result<Values> {
        let (op, ty, operands) = (e.ir.op(value), e.ir.ty(value), e.operands(value));
        let index = |e: &Editor| e.ir.constant_bits(operands[operands.len() - 1]);
        Ok(match op {
            JOIN => operands,
            PART => Values::from_slice(&[self.parts_of(e, operands[0])?[index(e).unwrap_or(0) as usize]]),
            host::PHI => layout(e, ty)?.iter().map(|&(ty, _)| e.phi(ty)).collect(),
            host::EXTRACT_VALUE => {
                let start = first_part(e, e.ir.ty(operands[0]), e.ir.numbers(value))?;
                let count = layout(e, ty)?.len();
                Values::from_slice(&self.parts_of(e, operands[0])?[start..][..count])
            }
            host::INSERT_VALUE => {
                let start = first_part(e, ty, e.ir.numbers(value))?;
                let mut parts = Values::from_slice(&self.parts_of(e, operands[0])?);
                let member = self.parts_of(e, operands[1])?;
                parts[start..][..member.len()].copy_from_slice(&member);
                parts
            }
            Op::LOAD if is_packed(ty) => {
                let bits = e.load(packed(e, ty)?, operands[0], 0, e.ir.access(value));
                regroup(e, &[bits], ty)
            }
            Op::LOAD => {
                let (layout, access) = (addressable_layout(e, ty)?, e.ir.access(value));
                layout.iter().map(|&(ty, offset)| e.load(ty, operands[0], offset, access)).collect()
            }
            Op::STORE => {
                let (stored, access) = (e.ir.ty(operands[0]), e.ir.access(value));
                let parts = self.parts_of(e, operands[0])?;
                if is_packed(stored) {
                    let bits = regroup(e, &parts, packed(e, stored)?)[0];
                    e.store(bits, operands[1], 0, access);
                } else {
                    let layout = addressable_layout(e, stored)?;
                    parts
                        .iter()
                        .zip(layout)
                        .for_each(|(&part, (_, at))| e.store(part, operands[1], at, access));
                }
                Values::new()
            }
            Op::FREEZE => self
                .parts_of(e, operands[0])?
                .iter()
                .map(|&part| e.build(op, e.ir.ty(part), &[part]))
                .collect(),
            Op::SELECT | Op::SELECT_WHOLE if !e.ir.ty(operands[0]).is_vector() => {
                let (first, second) = (self.parts_of(e, operands[1])?, self.parts_of(e, operands[2])?);
                first
                    .iter()
                    .zip(&*second)
                    .map(|(&first, &second)| choose(e, operands[0], first, second))
                    .collect()
            }
            Op::SPLAT_VECTOR => Values::from_elem(operands[0], ty.lanes() as usize),
            Op::EXTRACTELEMENT => {
                let (vector, lanes) = (e.ir.ty(operands[0]), self.lanes_of(e, operands[0])?);
                Values::from_slice(&[scalarize::extract(e, vector, &lanes, operands[1])])
            }
            Op::INSERTELEMENT => {
                let lanes = self.lanes_of(e, operands[0])?;
                scalarize::insert(e, ty, &lanes, operands[1], operands[2])
            }
            Op::BITCAST => {
                let (count, source) = (e.ir.ty(operands[0]).lanes(), self.lanes_of(e, operands[0])?);
                let lanes: Values = (0..count).map(|index| source.get(e, index)).collect();
                let lanes = regroup(e, &lanes, ty);
                gather(e, ty, lanes)
            }
            _ if is_lane_wise(op) => {
                let rows =
                    operands.iter().map(|&operand| self.lanes_of(e, operand)).collect::<Result<Vec<_>>>()?;
                let lanes = scalarize::lane_wise(e, e.ir.operation(value), &rows);
                gather(e, ty, lanes)
            }
            _ => {
                let name = e.subtarget.operation_name(op);
                return Err(e.unsupported(format_args!("{name} giving {}", e.ir.types.brief(ty))));
            }
        })
    }

    fn parts_of(&self, e: &mut Editor, value: Value) -> Result<Rc<[Value]>> {
        let ty = e.ir.ty(value);
        if let Some(parts) = self.parts.get(&value) {
            return Ok(parts.clone());
        }
        Ok(match (e.ir.op(value), is_composite(e, ty)) {
            (host::VECTOR, false) => Rc::new([vectors::materialize(e, value)]),
            (_, false) => Rc::new([value]),
            (Op::CONSTANT, true) => {
                let bits = e.ir.constant_bits(value).unwrap_or(0);
                layout(e, ty)?.iter().map(|&(ty, _)| e.ir.intern_constant(ty, bits)).collect()
            }
            (_, true) => {
                layout(e, ty)?;
                let members = e.operands(value).into_iter().map(|member| self.parts_of(e, member));
                members.collect::<Result<Vec<_>>>()?.concat().into()
            }
        })
    }

    fn lanes_of(&self, e: &mut Editor, value: Value) -> Result<Lanes> {
        if is_composite(e, e.ir.ty(value)) {
            self.parts_of(e, value).map(Lanes::Listed)
        } else {
            Ok(Lanes::Of(value))
        }
    }
}

/// The parts of the value of type `ty` that has these lanes.
fn gather(e: &mut Editor, ty: Type, lanes: Values) -> Values {
    if ty.is_vector() && !is_composite(e, ty) {
        Values::from_slice(&[e.insert_lanes(ty, &lanes)])
    } else {
        lanes
    }
}

/// The number of parts before the member at `path`.
fn first_part(e: &Editor, mut ty: Type, path: &[i64]) -> Result<usize> {
    let mut before = 0;
    for &index in path {
        let (member, offset) =
            e.ir.types.member(ty, index as u64).expect("the verifier has followed the path");
        before += layout(e, ty)?.partition_point(|&(_, start)| start < offset);
        ty = member;
    }
    Ok(before)
}

/// Whether the lanes of `ty` do not each start at a byte.
fn is_packed(ty: Type) -> bool {
    ty.is_vector() && !ty.width().is_multiple_of(8)
}

/// The integer that has the layout of a packed vector.
fn packed(e: &Editor, ty: Type) -> Result<Type> {
    let fits = ty.size() <= Type::MAX_WIDTH;
    fits.then(|| Type::int(ty.size()))
        .ok_or_else(|| e.unsupported(format_args!("{} in memory", e.ir.types.brief(ty))))
}

/// A layout in which each part has an address of its own.
fn addressable_layout(e: &Editor, ty: Type) -> Result<Layout> {
    fn has_packed_member(e: &Editor, ty: Type) -> bool {
        match e.ir.types.aggregate(ty) {
            _ if e.ir.types.size(ty) == 0 => false,
            Some(patsel_ir::Aggregate::Array { element, .. }) => has_packed_member(e, *element),
            Some(patsel_ir::Aggregate::Struct { fields, .. }) => {
                fields.iter().any(|&ty| has_packed_member(e, ty))
            }
            _ => is_packed(ty),
        }
    }
    let layout = layout(e, ty)?;
    if has_packed_member(e, ty) {
        return Err(e.unsupported(format_args!("{} in memory", e.ir.types.brief(ty))));
    }
    Ok(layout)
}

/// The lanes of the value of type `ty` that has the bits of `lanes`.
fn regroup(e: &mut Editor, lanes: &[Value], ty: Type) -> Values {
    let (from, to) = (e.ir.ty(lanes[0]).width(), ty.width());
    let lanes: Values = lanes.iter().map(|&lane| e.bits_of(lane)).collect();
    let lane = |low: u32| {
        let mut bits = None;
        for source in low / from..=(low + to - 1) / from {
            let piece = e.apply(Op::LSHR, lanes[source as usize], low.saturating_sub(source * from));
            let piece = e.resize(piece, Type::int(to), Op::ZEXT);
            let piece = e.apply(Op::SHL, piece, (source * from).saturating_sub(low));
            bits = Some(bits.map_or(piece, |bits| e.binary(Op::OR, bits, piece)));
        }
        e.bitcast(bits.expect("a lane has bits"), ty.lane())
    };
    (0..ty.size()).step_by(to as usize).map(lane).collect()
}

fn choose(e: &mut Editor, condition: Value, first: Value, second: Value) -> Value {
    let ty = e.ir.ty(first);
    let op = if ty.is_vector() { Op::SELECT_WHOLE } else { Op::SELECT };
    e.insert(Operation::new(op, ty), &[condition, first, second])
}
