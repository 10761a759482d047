//! Asks the calling convention where each part of each value goes. It builds no code.

use crate::context::editor::container;
use crate::context::subtarget::TargetMachine;
use crate::convention::{Extent, Location, Place};
use crate::{Argument, Assigner};
use patsel_core::Type;
use patsel_ir::{Abi, Aggregate, Convention, Parameter, PointerType, Signature, Types};
use patsel_machine::PhysReg;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// The error says what is not supported.
type Result<T> = std::result::Result<T, String>;

const MOST_PARTS: usize = 4096;
/// A JIT keeps its layouts for good, so they must not grow without end.
const MOST_LAYOUTS: usize = 1024;

/// A number or a vector that is passed or returned.
pub(crate) struct Part {
    pub ty: Type,
    pub abi: Abi,
    /// Which argument it belongs to.
    pub owner: usize,
    /// Whether its places hold its address.
    pub is_indirect: bool,
    places: Range<usize>,
}

/// The places of a call's arguments, or of its result.
pub(crate) struct Assignment {
    pub parts: SmallVec<[Part; 8]>,
    pub assigner: Assigner,
}

impl Assignment {
    pub fn places(&self, part: &Part) -> &[Place] {
        &self.assigner.places[part.places.clone()]
    }

    /// Whether some part is a copy that the caller makes in memory.
    pub fn has_copies(&self) -> bool {
        self.parts.iter().any(|part| part.is_indirect || part.abi.byval.is_some())
    }

    /// The parts of argument `owner`.
    pub fn parts_of(&self, owner: usize) -> &[Part] {
        let start = self.parts.partition_point(|part| part.owner < owner);
        &self.parts[start..self.parts.partition_point(|part| part.owner <= owner)]
    }
}

/// A function's type, as its definition or a call gives it.
pub(crate) struct Prototype<'a> {
    pub convention: Convention,
    pub result: Parameter,
    pub parameters: &'a [Parameter],
    /// How many of the parameters are named, if it is variadic.
    pub named: Option<usize>,
}

impl<'a> From<&'a Signature> for Prototype<'a> {
    fn from(signature: &'a Signature) -> Self {
        let Signature { convention, result, ref parameters, is_variadic, .. } = *signature;
        Prototype { convention, result, parameters, named: is_variadic.then_some(parameters.len()) }
    }
}

/// Where the arguments and the result of a call go.
pub(crate) struct CallLayout {
    /// With a hidden first one, if `results` is `None`.
    pub arguments: Assignment,
    /// `None` if the result is written through a pointer.
    pub results: Option<Assignment>,
    /// The register of each argument, if each goes to one just as it is, and nothing else is passed.
    pub registers: Option<Vec<PhysReg>>,
}

impl CallLayout {
    /// The parts of the parameter at `index` of the prototype.
    pub fn parts_of_parameter(&self, index: usize) -> &[Part] {
        self.arguments.parts_of(index + usize::from(self.results.is_none()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Named,
    Unnamed,
    Result,
}

/// Applies a subtarget's convention, for compiled callers and callees and for the simulator alike.
#[derive(Clone, Copy)]
pub(crate) struct Placer<'a> {
    pub subtarget: &'a TargetMachine,
    pub types: &'a Types,
}

impl Placer<'_> {
    pub fn place(self, prototype: &Prototype) -> Result<CallLayout> {
        let &Prototype { convention, result, parameters, named } = prototype;
        if let Convention::Named(name) = convention
            && !self.subtarget.convention.knows(name)
        {
            return Err(format!("the calling convention {name}"));
        }
        let start = || Assignment {
            parts: SmallVec::new(),
            assigner: Assigner::new(self.subtarget.machine.tables, convention, named.is_some()),
        };
        let (mut arguments, mut results) = (start(), start());
        self.add(&mut results, 0, result, Role::Result)?;
        let is_in_registers =
            !results.has_copies() && results.assigner.places.iter().all(|place| place.register().is_some());
        if !is_in_registers {
            let hidden = Parameter { ty: self.subtarget.rules.pointer, abi: Abi::of_result_address() };
            self.add(&mut arguments, 0, hidden, Role::Named)?;
        }
        for (index, &parameter) in parameters.iter().enumerate() {
            let role = if named.is_some_and(|named| index >= named) { Role::Unnamed } else { Role::Named };
            self.add(&mut arguments, index + usize::from(!is_in_registers), parameter, role)?;
        }
        if arguments.assigner.stack_size > i32::MAX as u32 / 2 {
            return Err("passing this many bytes of arguments".into());
        }
        let register_of = |(index, parameter): (usize, &Parameter)| match arguments.parts_of(index) {
            [part] if let [place] = arguments.places(part) => {
                place.register().filter(|_| place.ty == parameter.ty && !parameter.ty.is_vector())
            }
            _ => None,
        };
        let is_plain = is_in_registers
            && named.is_none()
            && !arguments.has_copies()
            && arguments.assigner.stack_size == 0;
        let registers = is_plain.then(|| parameters.iter().enumerate().map(register_of).collect()).flatten();
        Ok(CallLayout { arguments, results: is_in_registers.then_some(results), registers })
    }

    /// The numbers and vectors in a value of type `ty`, each with its offset in bytes.
    pub fn members(self, ty: Type) -> Result<SmallVec<[(Type, u64); 4]>> {
        fn add(types: &Types, ty: Type, offset: u64, all: &mut SmallVec<[(Type, u64); 4]>) -> Option<()> {
            if !ty.is_aggregate() {
                all.extend((ty != Type::VOID).then(|| (types.layout().as_integer(ty), offset)));
            } else if types.size(ty) != 0 {
                for (member, start) in (0..).map_while(|index| types.member(ty, index)) {
                    add(types, member, offset + start, all)?;
                }
            }
            (all.len() <= MOST_PARTS).then_some(())
        }
        let mut all = SmallVec::new();
        add(self.types, ty, 0, &mut all).map(|()| all).ok_or_else(too_many_parts)
    }

    /// The type and the number of the parts in which a member is passed.
    pub fn parts_of_member(self, member: Type) -> (Type, u32) {
        if !member.is_vector() {
            return (member, 1);
        }
        match self.subtarget.convention.vector_piece(member) {
            Some(piece) => (piece, member.size().div_ceil(piece.size())),
            None if self.subtarget.held_fraction(member).is_some() => (member, 1),
            None => (member.lane(), member.lanes()),
        }
    }

    fn add(self, to: &mut Assignment, owner: usize, parameter: Parameter, role: Role) -> Result<()> {
        let mut parts = SmallVec::<[(Type, u64, Option<Type>); 4]>::new();
        for (member, offset) in self.members(parameter.ty)? {
            let ((ty, count), vector) = (self.parts_of_member(member), member.is_vector().then_some(member));
            parts.extend((0..count).map(|index| (ty, offset + u64::from(index * ty.size() / 8), vector)));
            if parts.len() > MOST_PARTS {
                return Err(too_many_parts());
            }
        }
        let (Placer { subtarget, types }, Parameter { ty: whole, abi }) = (self, parameter);
        let is_homogeneous = parts.iter().all(|(ty, ..)| *ty == parts[0].0);
        for (member, &(ty, offset, vector)) in (0..).zip(&parts) {
            let piece =
                if ty.is_vector() { subtarget.held_fraction(ty).unwrap_or(ty) } else { container(ty) };
            let mut argument = Argument {
                ty: piece,
                abi,
                align: types.align(piece),
                is_unnamed: role == Role::Unnamed,
                member,
                members: parts.len() as u32,
                is_homogeneous,
                is_array: matches!(types.aggregate(whole), Some(Aggregate::Array { .. })),
                vector,
                extent: Extent { size: types.size(whole), align: types.align(whole), offset },
            };
            let start = to.assigner.places.len();
            for _ in 0..ty.lanes() / piece.lanes() {
                match role {
                    Role::Result => subtarget.convention.result(&argument, &mut to.assigner),
                    _ => subtarget.convention.argument(&argument, &mut to.assigner),
                }
                if to.assigner.is_indirect {
                    break;
                }
                argument.extent.offset += u64::from(piece.size() / 8);
            }
            let is_indirect = std::mem::take(&mut to.assigner.is_indirect);
            let mut abi = abi;
            if to.assigner.stack_base.is_some() {
                abi.byval = abi.byval.or(abi.byref);
            }
            let part = Part { ty, abi, owner, is_indirect, places: start..to.assigner.places.len() };
            if !(role == Role::Result && is_indirect || self.can_fill(&part, to.places(&part))) {
                return Err(format!("passing or returning {}", types.brief(whole)));
            }
            to.parts.push(part);
        }
        Ok(())
    }

    /// Whether the engine knows how to spread a value over these places.
    fn can_fill(self, part: &Part, places: &[Place]) -> bool {
        if part.abi.byval.is_some() && !part.is_indirect {
            return true;
        }
        let ty = if part.is_indirect { self.subtarget.rules.pointer } else { part.ty };
        let Some(whole) = whole_type(places) else { return false };
        let is_wider = !whole.is_vector() && whole.size() > ty.size() && (whole.is_int() || ty.is_float());
        let is_held = |place: &Place| {
            matches!(place.location, Location::Stack(_))
                || self.subtarget.holds(place.ty)
                || place.ty == Type::F80
        };
        (whole.size() == ty.size() || is_wider)
            && places.iter().all(|place| place.ty == places[0].ty && is_held(place))
    }
}

fn too_many_parts() -> String {
    format!("a value of more than {MOST_PARTS} members or lanes")
}

/// The type of which the places are equal pieces.
pub(super) fn whole_type(places: &[Place]) -> Option<Type> {
    let first = places.first().filter(|_| places.len().is_power_of_two())?;
    (0..places.len().ilog2()).try_fold(first.ty, |ty, _| ty.double())
}

/// The layouts of the calls met so far, by a hash of their prototypes. A program has few of those.
#[derive(Default)]
pub(crate) struct CallLayouts(FxHashMap<u64, Known>);

struct Known {
    /// The address of its subtarget, and the prototype.
    key: (usize, Convention, Parameter, Option<usize>),
    parameters: Vec<Parameter>,
    call_layout: Arc<CallLayout>,
}

impl CallLayouts {
    pub(super) fn place(&mut self, placer: Placer, prototype: &Prototype) -> Result<Arc<CallLayout>> {
        let &Prototype { convention, result, parameters, named } = prototype;
        let all = || parameters.iter().chain([&result]);
        let mut hasher = FxHasher::default();
        all().for_each(|parameter| (parameter.ty, parameter.abi.extension as u8).hash(&mut hasher));
        (named, convention == Convention::C).hash(&mut hasher);
        let key = (std::ptr::from_ref(placer.subtarget).addr(), convention, result, named);
        if let Some(known) = self.0.get(&hasher.finish())
            && known.key == key
            && known.parameters == parameters
        {
            return Ok(known.call_layout.clone());
        }
        let call_layout = Arc::new(placer.place(prototype)?);
        // The number of an aggregate type may mean another in the next function.
        if !all().any(|parameter| parameter.ty.is_aggregate()) {
            let known = Known { key, parameters: parameters.to_vec(), call_layout: call_layout.clone() };
            if self.0.len() == MOST_LAYOUTS {
                self.0.clear();
            }
            self.0.insert(hasher.finish(), known);
        }
        Ok(call_layout)
    }
}
