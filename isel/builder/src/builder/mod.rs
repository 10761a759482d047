//! Builds one function. This file has what all operations share, and each of the others has a topic.

mod arithmetic;
mod atomics;
mod calls;
mod control;
mod memory;
mod records;
mod unwinding;
mod vectors;

pub use arithmetic::Rounding;
pub use memory::Access;

use crate::error::{Checked, Site};
use crate::lines::Lines;
use crate::prototype::Side;
use crate::symbol::Owner;
use crate::variables::Variables;
use crate::{Error, Function};
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Abi, Intrinsic, Verifier, host};
use patsel_rewrite::Operation;
use smallvec::SmallVec;
use std::fmt;

type Values = SmallVec<[ir::Value; 8]>;

/// A function of up to so many instructions is built without growing a list.
const USUAL_LENGTH: usize = 64;

/// A number or a vector in one function. It may be used wherever the operation that made it must have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(Owner, Option<ir::Value>);

/// A run of operations that is entered only at its start, and ends in a jump, a branch or a return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(Owner, ir::Block);

/// A place for a value that any block may set and read. It has no address, and costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(Owner, u32);

/// A finished and verified function, for [`Module::define_function`](crate::Module::define_function).
pub struct Body {
    pub(crate) function: Function,
    pub(crate) ir: ir::Function,
    pub(crate) sites: Vec<Site>,
    pub(crate) personality: Option<ir::GlobalId>,
    pub(crate) lines: Lines,
}

/// Builds the body of one function, an operation at a time.
///
/// No method panics. After a mistake the rest do nothing, and [`Builder::finish`] gives the first mistake.
/// A builder borrows nothing, so each function can be built on a thread of its own.
pub struct Builder {
    owner: Owner,
    function: Function,
    pointer: Type,
    ir: ir::Function,
    verifier: Verifier,
    block: ir::Block,
    /// By block.
    blocks: Vec<BlockData>,
    variables: Variables,
    /// One for each of C's.
    parameters: Values,
    /// The last is the call at hand.
    sites: Vec<Site>,
    lines: Lines,
    error: Option<Error>,
    /// Where calls unwind to.
    landing_pad: Option<Block>,
    personality: Option<ir::GlobalId>,
}

struct BlockData {
    /// Where it was made.
    offset: u32,
    is_cold: bool,
}

impl Builder {
    /// Starts the body of `function`, in its entry block.
    #[track_caller]
    pub fn new(function: &Function) -> Builder {
        let (backend, mut ir) = (&function.0.backend, ir::Function::default());
        let pointer = backend.pointer_type();
        ir.reset(backend.types());
        ir.retype_pointers_as_integers();
        ir.reserve(USUAL_LENGTH);
        ir.signature = function.0.prototype.lower(Side::Callee, &mut ir.types, pointer);
        let mut builder = Builder {
            owner: Owner::new(),
            function: function.clone(),
            pointer,
            block: ir.add_block(),
            ir,
            verifier: Verifier::incremental(),
            blocks: Vec::with_capacity(USUAL_LENGTH / 4),
            variables: Variables::new(),
            parameters: Values::new(),
            sites: Vec::with_capacity(2 * USUAL_LENGTH),
            lines: Lines::default(),
            error: None,
            landing_pad: None,
            personality: None,
        };
        builder.blocks.push(BlockData { offset: 0, is_cold: false });
        builder.effect("Builder::new", Builder::receive_parameters);
        builder
    }

    /// The body, or the first mistake. Each block that can be reached must have been ended.
    pub fn finish(mut self) -> Result<Body, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let error_at =
            |offset: u32, message: &str| self.sites[offset as usize].error(&self.function.0.name, message);
        self.ir.clear_unreachable_blocks();
        if let Some(open) = self.ir.flow().order.blocks().iter().find(|&&block| !self.has_ended(block)) {
            let message = "the block that this starts does not end in a jump, a branch or a return";
            return Err(error_at(self.blocks[open.index()].offset, message));
        }
        self.variables.resolve(&mut self.ir);
        let name = |value| {
            let Site { location, operation } = self.sites[self.ir.offset(value) as usize];
            format!("the result of `{operation}` at {location}")
        };
        self.verifier
            .check_named(&self.ir, &name)
            .map_err(|error| error_at(error.offset(), error.message()))?;
        self.variables.forward_reads(&mut self.ir);
        self.weigh_edges();
        let Builder { function, ir, sites, personality, lines, .. } = self;
        Ok(Body { function, ir, sites, personality, lines })
    }

    /// The function's parameter at `index`. That of a struct or a union is the address of the function's own copy.
    #[track_caller]
    pub fn parameter(&mut self, index: usize) -> Value {
        self.value("parameter", |b| {
            let missing = || format!("there is no parameter {index} among {}", b.parameters.len());
            b.parameters.get(index).copied().ok_or_else(missing)
        })
    }

    /// The type of a value. It is void for one that a mistake gave.
    pub fn type_of(&self, value: Value) -> Type {
        self.own(value).map_or(Type::VOID, |value| self.ir.ty(value))
    }

    /// The integer type of an address.
    pub fn pointer_type(&self) -> Type {
        self.pointer
    }

    /// Says where the operations that follow are in your source, for debuggers. Lines and columns count from 1, and 0
    /// is none. The first location is also the function's own. A function without any has no debug information.
    #[track_caller]
    pub fn set_location(&mut self, file: &str, line: u32, column: u32) {
        self.effect("set_location", |b| b.lines.add(b.offset(), file, line, column));
    }

    /// A new variable. It holds zero until it is set.
    #[track_caller]
    pub fn variable(&mut self, ty: Type) -> Variable {
        self.effect("variable", |_| valid(ty).map(drop));
        Variable(self.owner, self.variables.add(ty))
    }

    /// What a variable holds here.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Value {
        self.value("get", |b| {
            b.variable_type(variable)?;
            let (block, offset) = (b.open_block()?, b.offset());
            Ok(b.variables.get(&mut b.ir, variable.1, block, offset))
        })
    }

    /// Makes a variable hold `value` from here on.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.effect("set", |b| {
            let (value, block) = (b.typed(value, b.variable_type(variable)?, "the value")?, b.open_block()?);
            b.variables.set(variable.1, block, value);
            Ok(())
        })
    }

    /// Carries out one call of the front end's, unless an earlier one failed.
    #[track_caller]
    #[inline]
    fn attempt<T>(
        &mut self,
        operation: &'static str,
        build: impl FnOnce(&mut Builder) -> Checked<T>,
    ) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        let site = Site::here(operation);
        self.sites.push(site);
        build(self).map_err(|message| self.error = Some(site.error(&self.function.0.name, message))).ok()
    }

    #[track_caller]
    #[inline]
    fn value(
        &mut self,
        operation: &'static str,
        build: impl FnOnce(&mut Builder) -> Checked<ir::Value>,
    ) -> Value {
        Value(self.owner, self.attempt(operation, build))
    }

    #[track_caller]
    #[inline]
    fn effect(&mut self, operation: &'static str, build: impl FnOnce(&mut Builder) -> Checked<()>) {
        self.attempt(operation, build);
    }

    fn offset(&self) -> u32 {
        self.sites.len() as u32 - 1
    }

    #[inline]
    fn own(&self, value: Value) -> Checked<ir::Value> {
        match value {
            Value(owner, _) if owner != self.owner => Err("the value is another builder's".into()),
            Value(_, Some(value)) if value.index() < self.ir.value_count() => Ok(value),
            _ => Err("the value is the result of a void call".into()),
        }
    }

    /// `role` is what the value is to the operation.
    fn typed(&self, value: Value, wanted: Type, role: impl fmt::Display) -> Checked<ir::Value> {
        let value = self.own(value)?;
        let ty = self.ir.ty(value);
        if ty == wanted { Ok(value) } else { Err(format!("{role} must be {wanted}, not {ty}")) }
    }

    fn address(&self, value: Value) -> Checked<ir::Value> {
        self.typed(value, self.pointer, "an address")
    }

    #[inline]
    fn variable_type(&self, Variable(owner, number): Variable) -> Checked<Type> {
        let ty = self.variables.ty(number).filter(|_| owner == self.owner);
        ty.ok_or_else(|| "the variable is another builder's".into())
    }

    #[inline]
    fn has_ended(&self, block: ir::Block) -> bool {
        self.ir.last(block).is_some_and(|last| host::is_terminator(self.ir.op(last)))
    }

    #[inline]
    fn open_block(&self) -> Checked<ir::Block> {
        if self.has_ended(self.block) {
            Err("the block has ended; switch to another".into())
        } else {
            Ok(self.block)
        }
    }

    /// Adds an instruction whose types the builder has chosen or checked.
    fn append(&mut self, op: Op, ty: Type, operands: &[ir::Value]) -> Checked<ir::Value> {
        Ok(self.ir.append(self.open_block()?, Operation::new(op, ty), operands, self.offset()))
    }

    fn append_checked(&mut self, operation: Operation, operands: &[ir::Value]) -> Checked<ir::Value> {
        let value = self.ir.append(self.open_block()?, operation, operands, self.offset());
        self.check(value)
    }

    fn check(&mut self, value: ir::Value) -> Checked<ir::Value> {
        self.verifier.check_types(&self.ir, value).map(|()| value).map_err(|error| error.to_string())
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[ir::Value]) -> Checked<ir::Value> {
        let value = self.append(host::INTRINSIC, ty, operands)?;
        self.ir.set_intrinsic(value, intrinsic, &[Abi::default(); 4][..operands.len()]);
        Ok(value)
    }
}

/// `ty`, if a value can have it.
fn valid(ty: Type) -> Checked<Type> {
    let is_lane =
        if ty.is_float() { matches!(ty.width(), 16 | 32 | 64 | 128) } else { matches!(ty.width(), 1..=128) };
    if is_lane { Ok(ty) } else { Err(format!("{ty} is not the type of a number or a vector")) }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("function", &self.function)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").field("function", &self.function).finish_non_exhaustive()
    }
}
