//! A whole module: follows jumps, calls and returns, and holds every call to the calling convention.

use crate::library::Routine;
use crate::link::{Image, link};
use crate::passing::{Places, size_of};
use crate::processor::Stack;
use crate::{Bits, Contents, Error, Isa, Jump, Processor, Result};
use fastrand::Rng;
use patsel_backend::Compiled;
use patsel_backend::passing::Passed;
use patsel_core::FeatureSet;
use patsel_ir::{Convention, Coordinate, GlobalId, Module};
use patsel_machine::{Machine, PhysReg};
use patsel_patterns::model::Program;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::rc::Rc;

const STACK_SIZE: u64 = 8 << 20;
/// More calls than this cannot have frames on the stack.
const DEEPEST: usize = STACK_SIZE as usize / 4;
/// Where the outermost call returns to.
const EXIT: u64 = 0x100;

/// How to simulate.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most instructions to run. A byte that the C library handles counts as one.
    pub max_steps: u64,
    /// Chooses the noise in unknown bits. No right program's result depends on it.
    pub seed: u64,
}

/// One of the threads that run a function together.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// Those that the wave shares are the same for all its threads.
    pub arguments: Vec<Bits>,
    /// Its work-item id on each axis.
    pub item: [u32; 3],
    /// Its work-group id on each axis.
    pub group: [u32; 3],
}

/// A module, loaded and ready to be called.
pub struct Simulator<'a> {
    module: &'a Module,
    image: Image<'a>,
    processor: Processor<'a>,
    /// The functions of the library that have been called, by address.
    routines: FxHashMap<u64, Routine>,
    /// For each body, what its subtarget's calls do to registers.
    contracts: Vec<Rc<Contract>>,
    calls: Vec<Call>,
    stack_top: u64,
    noise: Rng,
    steps: u64,
    max_steps: u64,
}

/// What a caller may expect of the registers after a call.
struct Contract {
    preserved: Vec<PhysReg>,
    /// Each has no halves.
    clobbered: Vec<PhysReg>,
}

/// A call that has yet to return.
struct Call {
    /// The body whose contract it is under.
    caller: usize,
    return_address: u64,
    /// What the preserved registers held, one after another.
    saved: Bits,
    results: SmallVec<[PhysReg; 2]>,
}

impl Contract {
    fn of(machine: &Machine) -> Contract {
        let roles = &machine.roles;
        let linked = roles.frame_pointer.filter(|_| roles.linkage != 0);
        let preserved: Vec<PhysReg> =
            roles.callee_saved.iter().copied().chain(roles.stack_pointer).chain(linked).collect();
        let is_clobbered = |&unit: &PhysReg| {
            let mut kept = preserved.iter().chain(&roles.reserved);
            machine.tables.register(unit).halves.is_none() && !kept.any(|&kept| machine.overlap(kept, unit))
        };
        let clobbered =
            (0..machine.tables.registers.len() as u16).map(PhysReg).filter(is_clobbered).collect();
        Contract { preserved, clobbered }
    }
}

impl<'a> Simulator<'a> {
    /// Links and loads the final code of `module`, whose target `model` describes.
    pub fn new(
        model: &'a Program,
        module: &'a Module,
        functions: &'a [Compiled<'a>],
        Settings { max_steps, seed }: Settings,
    ) -> Result<Simulator<'a>> {
        let features =
            functions.iter().fold(FeatureSet::EMPTY, |all, function| all | function.machine.features);
        let isa = Isa::new(model, features)?;
        if functions
            .iter()
            .any(|function| model.subtargets.mode_of(function.machine.features) != Some(isa.mode))
        {
            return Err(Error::new("the module's functions are in different modes"));
        }
        let (image, mut memory) = link(model, module, functions)?;
        let mut by_features = FxHashMap::default();
        let contract = |function: &Compiled| {
            let known = by_features.entry(function.machine.features);
            known.or_insert_with(|| Rc::new(Contract::of(function.machine))).clone()
        };
        let contracts = functions.iter().map(contract).collect();

        // High up, so that an address which is cut short, or taken as signed, goes wrong.
        let stack_top = 0xff << (isa.pointer.width().min(47) - 8);
        let mut noise = Rng::with_seed(seed);
        memory.map("the stack", stack_top - STACK_SIZE..stack_top, Contents::Unknown(noise.u64(..)));
        let processor = Processor::new(isa, memory, Rng::with_seed(noise.u64(..)));
        let (routines, calls, steps) = Default::default();
        Ok(Simulator {
            module,
            image,
            processor,
            routines,
            contracts,
            calls,
            stack_top,
            noise,
            steps,
            max_steps,
        })
    }

    /// Calls the module's constructors, in order.
    pub fn construct(&mut self, output: &mut dyn Write) -> Result<()> {
        let mut constructors = self.module.constructors.clone();
        constructors.sort_by_key(|constructor| constructor.priority);
        constructors.iter().try_for_each(|constructor| self.call(constructor.function, &[], output).map(drop))
    }

    /// Calls a function of the module, and gives its result if it has one. What it prints goes to `output`.
    pub fn call(
        &mut self,
        function: GlobalId,
        arguments: &[Bits],
        output: &mut dyn Write,
    ) -> Result<Option<Bits>> {
        let thread = Thread { arguments: arguments.to_vec(), ..Thread::default() };
        Ok(self.launch(function, &[thread], output)?.pop())
    }

    /// The most threads that run together.
    pub fn wave_size(&self) -> usize {
        if self.processor.isa.model.machine.has_lanes() { crate::WAVE_SIZE } else { 1 }
    }

    /// Where one of the module's symbols is.
    pub fn address_of(&self, global: GlobalId) -> u64 {
        self.image.globals[global.index()]
    }

    /// The memory that calls work on.
    pub fn memory(&mut self) -> &mut crate::Memory {
        &mut self.processor.memory
    }

    /// As [`Simulator::call`], for threads that are the first lanes of one wave. Gives each one's result, if any.
    pub fn launch(
        &mut self,
        function: GlobalId,
        threads: &[Thread],
        output: &mut dyn Write,
    ) -> Result<Vec<Bits>> {
        if !(1..=self.wave_size()).contains(&threads.len()) {
            return Err(Error::new(format!(
                "this target runs from 1 to {} threads together",
                self.wave_size()
            )));
        }
        let global = &self.module[function];
        let body = self.image.bodies.iter().position(|body| body.compiled.id == function);
        let (Some(body), Some(header)) = (body, global.header()) else {
            return Err(Error::new(format!("@{} is not a function that the module defines", global.name)));
        };
        let compiled = self.image.bodies[body].compiled;
        let blame = |error: Error| error.during(format_args!("in @{}", global.name));
        let passing = compiled.passing(&header.signature).map_err(Error::new).map_err(blame)?;
        if threads.iter().any(|thread| thread.arguments.len() != passing.arguments.len()) {
            return Err(blame(Error::new(format!("it takes {} arguments", passing.arguments.len()))));
        }

        // What is passed by address lies above the arguments on the stack.
        let mut top = self.stack_top;
        let mut make_room = |size: usize| {
            top = top.saturating_sub(size as u64) & !(size.max(256).next_power_of_two() as u64 - 1);
            top
        };
        let mut room_for = |passed: &Passed| passed.points_to.map(|ty| make_room(size_of(ty)));
        let result_room = passing.result.as_ref().and_then(&mut room_for);
        let rooms: Vec<Option<u64>> = passing.arguments.iter().map(room_for).collect();
        let stack = make_room(passing.stack_size as usize);

        let address = |address: u64| Bits::new(address.into(), u64::BITS);
        let pointers = compiled.machine.roles.stack_pointer.into_iter().chain(passing.stack_base);
        pointers.for_each(|register| self.processor.registers.write(register, &address(stack)));
        let roles = &compiled.machine.roles;
        self.processor.stack = roles
            .stack_pointer
            .filter(|_| roles.pushed_return_address | roles.red_zone != 0)
            .map(|pointer| Stack {
                pointer,
                lowest: self.stack_top - STACK_SIZE,
                red_zone: roles.red_zone.into(),
            });
        // With one thread, a variable's offset from the thread pointer is its address.
        if let Some(register) = compiled.thread_pointer() {
            self.processor.registers.write(register, &address(0));
        }
        if let (Some(passed), Some(room)) = (&passing.result, result_room) {
            self.places(stack).put(passed, &address(room))?;
        }
        self.processor.remove_lanes();
        for thread in threads {
            let mut places = self.places(stack);
            for ((passed, value), room) in passing.arguments.iter().zip(&thread.arguments).zip(&rooms) {
                room.map_or(Ok(()), |room| places.processor.memory.write(room, value))?;
                places.put(passed, &room.map_or_else(|| value.clone(), address))?;
            }
            if self.wave_size() > 1 {
                self.fill_buffer(passing.stack_registers, stack..stack + u64::from(passing.stack_size))?;
                self.add_lane(compiled, header.signature.convention, thread, threads);
            }
        }

        let results = passing.result.iter().flat_map(|passed| &passed.places);
        let results: SmallVec<[PhysReg; 2]> = results.filter_map(|place| place.register()).collect();
        self.calls.clear();
        self.enter(body, EXIT, results.clone())?;
        self.run(body, output)?;
        let Some(passed) = &passing.result else { return Ok(Vec::new()) };
        let result = |lane| {
            results.iter().for_each(|&register| self.processor.show_lane(lane, register));
            match passed.points_to.zip(result_room) {
                Some((ty, room)) => self.processor.memory.read(room, size_of(ty)),
                None => self.places(stack).take(passed),
            }
        };
        (0..threads.len()).map(result).collect::<Result<_>>().map_err(blame)
    }

    /// Copies the arguments to the registers of a constant buffer.
    fn fill_buffer(&mut self, registers: &[PhysReg], arguments: std::ops::Range<u64>) -> Result<()> {
        let size = size_of(self.processor.isa.pointer);
        for (&register, address) in registers.iter().zip(arguments.step_by(size)) {
            let word = self.processor.memory.read(address, size)?;
            self.processor.registers.write(register, &word);
        }
        Ok(())
    }

    /// The launch is the smallest that has `all` the threads.
    fn add_lane(&mut self, compiled: &Compiled, convention: Convention, thread: &Thread, all: &[Thread]) {
        let mut words = std::collections::BTreeMap::<PhysReg, u32>::new();
        for (axis, (item, group)) in (0..).zip(thread.item.into_iter().zip(thread.group)) {
            let last = all.iter().map(|thread| thread.item[usize::from(axis)]).max().unwrap_or(0);
            let (size, count) = (last.wrapping_add(1), group.wrapping_add(1));
            for (coordinate, id) in [
                (Coordinate::WorkItem(axis), item),
                (Coordinate::WorkGroup(axis), group),
                (Coordinate::GroupSize(axis), size),
                (Coordinate::GroupCount(axis), count),
                (Coordinate::GlobalSize(axis), size.wrapping_mul(count)),
            ] {
                if let Some((register, first)) = compiled.coordinate(convention, coordinate) {
                    *words.entry(register).or_default() |= id << first;
                }
            }
        }
        for (register, word) in words {
            self.processor.registers.write(register, &word.to_le_bytes());
        }
        self.processor.add_lane();
    }

    fn places(&mut self, stack: u64) -> Places<'_, 'a> {
        Places { processor: &mut self.processor, noise: &mut self.noise, stack }
    }

    /// Runs from the start of `body` until the outermost call returns.
    fn run(&mut self, mut body: usize, output: &mut dyn Write) -> Result<()> {
        let mut step = 0;
        loop {
            let name = &self.module[self.image.bodies[body].compiled.id].name;
            let next = self.run_to_jump(body, step).and_then(|target| self.arrive(body, target, output));
            match next.map_err(|error| error.during(format_args!("in @{name}")))? {
                Some(next) => (body, step) = next,
                None => return Ok(()),
            }
        }
    }

    /// Issues packets until one jumps, calls or returns, and says where to.
    fn run_to_jump(&mut self, place: usize, mut start: usize) -> Result<u64> {
        loop {
            let body = &self.image.bodies[place];
            let last = body.notes[start..].iter().position(|note| !note.is_bundled);
            let end = start + 1 + last.ok_or_else(|| Error::new("it runs past its last instruction"))?;
            let packet = &body.steps[start..end];
            self.steps = self.steps.saturating_add(packet.len() as u64);
            if self.steps > self.max_steps {
                return Err(Error::new(format!("it has not finished after {} steps", self.max_steps)));
            }

            // A return whose meaning does not say where it goes reads the link register.
            let record = |index: usize| self.processor.isa.instruction(packet[index].instruction);
            let plain_return =
                (0..packet.len()).find(|&index| record(index).is_return && !record(index).effects.jumps);
            let plain_return = plain_return.map(|by| Jump { by, target: self.link(place) });
            let jumps = self.processor.issue(packet)?.into_iter().chain(plain_return);
            let Some(Jump { by, target }) = jumps.min_by_key(|jump| jump.by) else {
                start = end;
                continue;
            };
            let instruction = self.processor.isa.instruction(packet[by].instruction);
            match (instruction.is_call, instruction.is_return) {
                (true, false) => {
                    self.enter(place, body.address(end), body.notes[start + by].results.clone())?
                }
                (false, true) => self.leave(target)?,
                _ => {}
            }
            return Ok(target);
        }
    }

    /// The body and step that a jump from `from` leads to, after any function of the library; `None` at the end.
    fn arrive(
        &mut self,
        from: usize,
        mut target: u64,
        output: &mut dyn Write,
    ) -> Result<Option<(usize, usize)>> {
        if let Some(&name) = self.image.undefined.get(&target) {
            let outcome = self.call_library(from, target, name, output);
            outcome.map_err(|error| error.during(format_args!("calling @{name}")))?;
            target = self.link(from);
            self.leave(target)?;
        }
        match self.image.find(target) {
            _ if self.calls.is_empty() => Ok(None),
            None => Err(Error::new(format!("bad address: it jumps to {target:#x}, where there is no code"))),
            found => Ok(found),
        }
    }

    fn call_library(&mut self, from: usize, address: u64, name: &str, output: &mut dyn Write) -> Result<()> {
        let caller = self.image.bodies[from].compiled;
        let stack = caller.machine.roles.stack_pointer.map_or(0, |register| self.address_in(register));
        let stack = stack + u64::from(caller.machine.roles.pushed_return_address);
        let routine = match self.routines.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Routine::named(name, &self.processor.isa, caller)?),
        };
        let places = &mut Places { processor: &mut self.processor, noise: &mut self.noise, stack };
        self.steps = self.steps.saturating_add(routine.call(places, output)?);
        Ok(())
    }

    fn machine(&self, body: usize) -> &'a Machine {
        self.image.bodies[body].compiled.machine
    }

    fn address_in(&self, register: PhysReg) -> u64 {
        (self.processor.registers.whole(register).number() & self.processor.isa.pointer.mask()) as u64
    }

    /// Where `body` would return to now. A target that says nothing of the return address is trusted to know.
    fn link(&self, body: usize) -> u64 {
        if let Some((pointer, size)) = self.pushes(body) {
            let pushed = self.processor.memory.read(self.address_in(pointer), size as usize);
            return pushed.map_or(0, |address| address.number() as u64);
        }
        match self.machine(body).roles.return_address {
            Some(register) => self.address_in(register),
            None => self.calls.last().map_or(EXIT, |call| call.return_address),
        }
    }

    /// The stack pointer and the size of the return address, if calls push that.
    fn pushes(&self, body: usize) -> Option<(PhysReg, u64)> {
        let roles = &self.machine(body).roles;
        roles.stack_pointer.zip(Some(roles.pushed_return_address.into()).filter(|&size| size != 0))
    }

    fn enter(&mut self, caller: usize, return_address: u64, results: SmallVec<[PhysReg; 2]>) -> Result<()> {
        if self.calls.len() == DEEPEST {
            return Err(Error::new("its calls nest too deeply"));
        }
        if let Some(link) = self.machine(caller).roles.return_address {
            self.processor.registers.write(link, &return_address.to_le_bytes());
        }
        let mut saved = Bits::default();
        for &register in &self.contracts[caller].preserved {
            saved.append(&self.processor.registers.whole(register));
        }
        if let Some((pointer, size)) = self.pushes(caller) {
            let (top, align) = (self.address_in(pointer), self.machine(caller).roles.stack_align.max(1));
            if !top.is_multiple_of(align.into()) {
                return Err(Error::new(format!(
                    "it calls with a stack pointer that is no multiple of {align}"
                )));
            }
            let top = top.wrapping_sub(size);
            self.processor.registers.write(pointer, &top.to_le_bytes());
            self.processor.memory.write(top, &Bits::new(return_address.into(), size as u32 * 8))?;
        }
        self.calls.push(Call { caller, return_address, saved, results });
        Ok(())
    }

    /// Checks what the callee had to keep, and turns to noise all that it was free to change.
    fn leave(&mut self, target: u64) -> Result<()> {
        let call = self.calls.pop().expect("code runs only within a call");
        if target != call.return_address {
            return Err(Error::new(format!("it returns to {target:#x}, and not to its caller")));
        }
        if let Some((pointer, size)) = self.pushes(call.caller) {
            let top = self.address_in(pointer).wrapping_add(size);
            self.processor.registers.write(pointer, &top.to_le_bytes());
            // The callee was free to overwrite the red zone. If the stack pointer is wrong, that is said below.
            let noise: Bits =
                (0..self.machine(call.caller).roles.red_zone).map(|_| self.noise.u8(..)).collect();
            _ = self.processor.memory.write(top.wrapping_sub(noise.len() as u64), &noise);
        }
        let (machine, contract) = (self.machine(call.caller), &self.contracts[call.caller]);
        let (registers, mut saved) = (&mut self.processor.registers, &call.saved[..]);
        for &register in &contract.preserved {
            if saved.split_off(..registers.size(register)) != Some(&registers.whole(register)) {
                let name = machine.tables.register(register).name;
                return Err(Error::new(format!("it returns without restoring `{name}`")));
            }
        }
        for &register in &contract.clobbered {
            if !call.results.iter().any(|&result| machine.overlap(result, register)) {
                registers.forget(register);
            }
        }
        registers.forget_all_flags();
        Ok(())
    }
}
