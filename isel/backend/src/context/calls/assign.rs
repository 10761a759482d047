//! Asks the calling convention where each part of each value goes.

use crate::context::editor::{Editor, container};
use crate::context::parts;
use crate::convention::{Extent, Location, Place};
use crate::{Argument, Assigner};
use patsel_core::Type;
use patsel_ir::{Abi, Aggregate, Convention, Parameter, PointerType, Result};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

/// A number or a vector that is passed or returned.
pub(super) struct Part {
    pub ty: Type,
    pub abi: Abi,
    /// Which argument it belongs to.
    pub owner: usize,
    /// Whether its places hold its address.
    pub is_indirect: bool,
    places: Range<usize>,
}

pub(super) struct Assignment {
    pub parts: SmallVec<[Part; 8]>,
    pub assigner: Assigner,
}

impl Assignment {
    pub fn places(&self, part: &Part) -> &[Place] {
        &self.assigner.places[part.places.clone()]
    }

    pub fn is_all_in_registers(&self) -> bool {
        self.parts.iter().all(|part| !part.is_indirect && part.abi.byval.is_none())
            && self.assigner.places.iter().all(|place| matches!(place.location, Location::Register(_)))
    }

    /// The parts of argument `owner`.
    pub fn parts_of(&self, owner: usize) -> &[Part] {
        let start = self.parts.partition_point(|part| part.owner < owner);
        &self.parts[start..self.parts.partition_point(|part| part.owner <= owner)]
    }

    fn add(&mut self, e: &Editor, owner: usize, parameter: Parameter, role: Role) -> Result<()> {
        let layout = parts::layout(e, parameter.ty)?;
        let is_homogeneous = layout.iter().all(|(ty, _)| *ty == layout[0].0);
        for (member, &(ty, offset)) in (0..).zip(&layout) {
            let piece =
                if ty.is_vector() { e.subtarget.held_fraction(ty).unwrap_or(ty) } else { container(ty) };
            let (size, align) = (e.ir.types.size(parameter.ty), e.ir.types.align(parameter.ty));
            let mut argument = Argument {
                ty: piece,
                abi: parameter.abi,
                align: e.ir.types.align(piece),
                is_unnamed: role == Role::Unnamed,
                member,
                members: layout.len() as u32,
                is_homogeneous,
                is_array: matches!(e.ir.types.aggregate(parameter.ty), Some(Aggregate::Array { .. })),
                extent: Extent { size, align, offset },
            };
            let start = self.assigner.places.len();
            for _ in 0..ty.lanes() / piece.lanes() {
                match role {
                    Role::Result => e.subtarget.convention.result(&argument, &mut self.assigner),
                    _ => e.subtarget.convention.argument(&argument, &mut self.assigner),
                }
                if self.assigner.is_indirect {
                    break;
                }
                argument.extent.offset += u64::from(piece.size() / 8);
            }
            let is_indirect = std::mem::take(&mut self.assigner.is_indirect);
            let part = Part {
                ty,
                abi: parameter.abi,
                owner,
                is_indirect,
                places: start..self.assigner.places.len(),
            };
            if !(role == Role::Result && is_indirect || can_fill(e, &part, self.places(&part))) {
                return Err(
                    e.unsupported(format_args!("passing or returning {}", e.ir.types.brief(parameter.ty)))
                );
            }
            self.parts.push(part);
        }
        Ok(())
    }
}

/// Whether the engine knows how to spread a value over these places.
fn can_fill(e: &Editor, part: &Part, places: &[Place]) -> bool {
    if part.abi.byval.is_some() && !part.is_indirect {
        return true;
    }
    let ty = if part.is_indirect { e.pointer } else { part.ty };
    let Some(whole) = whole_type(places) else { return false };
    let fits_an_integer = whole.is_int() && !whole.is_vector() && whole.size() > ty.size();
    let is_held = |place: &Place| matches!(place.location, Location::Stack(_)) || e.subtarget.holds(place.ty);
    (whole.size() == ty.size() || fits_an_integer)
        && places.iter().all(|place| place.ty == places[0].ty && is_held(place))
}

/// The type of which the places are equal pieces.
pub(super) fn whole_type(places: &[Place]) -> Option<Type> {
    let first = places.first().filter(|_| places.len().is_power_of_two())?;
    (0..places.len().ilog2()).try_fold(first.ty, |ty, _| ty.double())
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Named,
    Unnamed,
    Result,
}

/// A function's type, as its definition or a call gives it.
pub(super) struct Prototype<'a> {
    pub convention: Convention,
    pub result: Parameter,
    pub parameters: &'a [Parameter],
    /// How many of the parameters are named, if it is variadic.
    pub named: Option<usize>,
}

/// Where the arguments and the result of a call go.
pub(super) struct CallLayout {
    /// With a hidden first one, if `results` is `None`.
    pub arguments: Assignment,
    /// `None` if the result is written through a pointer.
    pub results: Option<Assignment>,
}

/// The layouts of the calls met so far, by a hash of their prototypes. A program has few of those.
#[derive(Default)]
pub(crate) struct CallLayouts(FxHashMap<u64, Known>);

struct Known {
    /// The address of its subtarget, and the prototype.
    key: (usize, Convention, Parameter, Option<usize>),
    parameters: Vec<Parameter>,
    call_layout: Rc<CallLayout>,
}

impl Prototype<'_> {
    pub fn assign_or_recall(&self, e: &mut Editor) -> Result<Rc<CallLayout>> {
        let all = || self.parameters.iter().chain([&self.result]);
        let mut hasher = FxHasher::default();
        all().for_each(|parameter| (parameter.ty, parameter.abi.extension as u8).hash(&mut hasher));
        (self.named, self.convention == Convention::C).hash(&mut hasher);
        let key = (std::ptr::from_ref(e.subtarget).addr(), self.convention, self.result, self.named);
        if let Some(known) = e.call_layouts.0.get(&hasher.finish())
            && known.key == key
            && known.parameters == self.parameters
        {
            return Ok(known.call_layout.clone());
        }
        let call_layout = Rc::new(self.assign(e)?);
        // The number of an aggregate type may mean another in the next function.
        if !all().any(|parameter| parameter.ty.is_aggregate()) {
            let known = Known { key, parameters: self.parameters.to_vec(), call_layout: call_layout.clone() };
            e.call_layouts.0.insert(hasher.finish(), known);
        }
        Ok(call_layout)
    }

    pub fn assign(&self, e: &Editor) -> Result<CallLayout> {
        if let Convention::Named(name) = self.convention
            && !e.subtarget.convention.knows(name)
        {
            return Err(e.unsupported(format_args!("the calling convention {name}")));
        }
        let start = || Assignment {
            parts: SmallVec::new(),
            assigner: Assigner::new(e.subtarget.machine.tables, self.convention, self.named.is_some()),
        };
        let (mut arguments, mut results) = (start(), start());
        results.add(e, 0, self.result, Role::Result)?;
        let results = results.is_all_in_registers().then_some(results);
        if results.is_none() {
            let hidden = Parameter { ty: e.pointer, abi: Abi::of_result_address() };
            arguments.add(e, 0, hidden, Role::Named)?;
        }
        for (index, &parameter) in self.parameters.iter().enumerate() {
            let role =
                if self.named.is_some_and(|named| index >= named) { Role::Unnamed } else { Role::Named };
            arguments.add(e, index + usize::from(results.is_none()), parameter, role)?;
        }
        if arguments.assigner.stack_size > i32::MAX as u32 / 2 {
            return Err(e.unsupported("passing this many bytes of arguments"));
        }
        Ok(CallLayout { arguments, results })
    }
}
