//! Writes the function out with physical registers and the moves between them.

use super::Input;
use super::assign::Pieces;
use super::check::{Event, Trace};
use super::fold::Fold;
use super::lives::{Lives, moved_into};
use super::moves::{Move, Mover, Place};
use super::placement::{Placement, Site};
use super::points::{Point, STEP};
use crate::lists::{NONE, copy_with_room};
use crate::machine::Units;
use crate::{Block, Error, Function, Inst, Opcode, Operand, PhysReg, Reg};
use smallvec::SmallVec;

struct Rewriter<'a> {
    input: Input<'a>,
    lives: &'a Lives,
    pieces: &'a Pieces,
    placement: &'a Placement,
    mover: Mover<'a>,
    /// The placement's moves that have not been reached.
    ahead: &'a [(Site, Move)],
    batch: Vec<Move>,
    /// By rank: whether there are moves on some edge to the block.
    has_edge_moves: Vec<bool>,
    trace: Trace,
}

/// Answers what was done, if it is to be checked.
pub(super) fn run(
    input: Input,
    lives: &Lives,
    pieces: &Pieces,
    placement: &Placement,
    check: bool,
    out: &mut Function,
) -> Result<Option<Trace>, Error> {
    // Each instruction keeps the places of its operands, so only its registers have to be written.
    copy_with_room(&mut out.code.operands, &input.function.code.operands);
    let mover = Mover::new(input, lives, pieces, out, check);
    let (batch, trace) = Default::default();
    let mut has_edge_moves = vec![false; input.flow.graph.len()];
    for (site, _) in placement.moves.iter().filter(|(site, _)| site.target != NONE) {
        has_edge_moves[site.target as usize] = true;
    }
    let mut rewriter = Rewriter {
        input,
        lives,
        pieces,
        placement,
        mover,
        ahead: &placement.moves,
        batch,
        has_edge_moves,
        trace,
    };
    for rank in 0..input.flow.graph.len() {
        rewriter.write_block(rank)?;
    }
    Ok(rewriter.mover.steps.map(|steps| Trace { steps, ..rewriter.trace }))
}

impl<'a> Rewriter<'a> {
    #[inline(always)]
    fn register(&self, value: Reg, point: Point) -> Option<PhysReg> {
        self.placement.register(value, point)
    }

    /// A move of `value` into a register, just before the instruction at `point`.
    #[inline]
    fn add_fetch(&mut self, value: Reg, point: Point, to: Place) {
        let step = self.placement.fetch(self.input, self.lives, value, point - 1, to);
        if step.from != to {
            self.batch.push(step);
        }
    }

    #[inline]
    fn take_moves(&mut self, point: Point) -> &'a [(Site, Move)] {
        let count = self.ahead.iter().take_while(|entry| entry.0.point == point).count();
        self.ahead.split_off(..count).unwrap_or_default()
    }

    /// Emits the batch, and the placement's moves, between `point` and the one before.
    #[inline]
    fn flush(&mut self, point: Point) -> Result<(), Error> {
        let is_due = !self.batch.is_empty() || self.ahead.first().is_some_and(|entry| entry.0.point == point);
        if is_due { self.write_moves(point) } else { Ok(()) }
    }

    fn write_moves(&mut self, point: Point) -> Result<(), Error> {
        let moves = self.take_moves(point);
        self.batch.extend(moves.iter().map(|entry| entry.1));
        self.emit_between(point - 1, point, &Units::default())
    }

    fn emit_between(&mut self, from: Point, to: Point, also_busy: &Units) -> Result<(), Error> {
        self.mover.emit(&mut self.batch, [from, to], also_busy)
    }

    fn steps(&self) -> usize {
        self.mover.steps.as_ref().map_or(0, Vec::len)
    }

    fn write_block(&mut self, rank: usize) -> Result<(), Error> {
        let Input { function, flow, .. } = self.input;
        let (graph, points, block) = (&flow.graph, &self.lives.points, flow.graph.order[rank]);
        let start = self.mover.out.code.insts.len();
        if self.has_edge_moves[rank]
            && let [source] = graph.predecessors[rank]
            && !self.falls_through(source as usize)
        {
            let site = Site { point: points.end(source as usize) - 1, target: rank as u32 };
            let moves = &self.placement.moves[self.placement.moves.partition_point(|entry| entry.0 < site)..];
            self.write_edge(
                source as usize,
                &moves[..moves.iter().take_while(|entry| entry.0 == site).count()],
            )?;
        }

        let first_step = self.steps();
        let body = points.body(rank);
        let terminators = &function.code.insts[body.end..function.places(block).end];
        let mut point = points.start(rank) + STEP;
        for &inst in &function.code.insts[body] {
            if !self.write_plain(inst, point) {
                self.write_inst(inst, point)?;
            }
            point += STEP;
        }
        for &inst in terminators {
            if !self.assign_plain(inst, point) {
                self.assign(inst, point)?;
            }
        }
        self.flush(point)?;

        let (edges, falls_through) = (self.take_moves(point + 2), terminators.is_empty());
        let apart =
            if edges.is_empty() || falls_through { Vec::new() } else { self.write_edges_early(rank, edges)? };
        terminators.iter().try_for_each(|&inst| self.place(inst))?;
        if self.mover.steps.is_some() {
            self.trace.blocks.push(first_step..self.steps());
        }
        if falls_through && !edges.is_empty() {
            self.write_edge(rank, edges)?;
        }
        self.mover.out.set_block(block, start);
        if apart.is_empty() { Ok(()) } else { self.write_edges_apart(rank, &apart) }
    }

    /// Writes before a branch what fits there of its edges' moves. Answers the edges that need blocks of their own.
    fn write_edges_early(
        &mut self,
        source: usize,
        edges: &'a [(Site, Move)],
    ) -> Result<Vec<&'a [(Site, Move)]>, Error> {
        let (mut apart, mut claimed) = (Vec::new(), Units::default());
        for moves in edges.chunk_by(|a, b| a.0 == b.0) {
            let is_shared = self.input.flow.graph.predecessors[moves[0].0.target as usize].len() > 1;
            if is_shared && !self.write_edge_early(source, moves, &mut claimed)? {
                apart.push(moves);
            }
        }
        Ok(apart)
    }

    fn falls_through(&self, rank: usize) -> bool {
        self.lives.points.body(rank).end == self.input.function.places(self.input.flow.graph.order[rank]).end
    }

    fn write_edge(&mut self, source: usize, moves: &[(Site, Move)]) -> Result<(), Error> {
        let Some(&(Site { target, .. }, _)) = moves.first() else { return Ok(()) };
        let first_step = self.steps();
        self.batch.extend(moves.iter().map(|entry| entry.1));
        let points = &self.lives.points;
        self.emit_between(points.exit(source), points.start(target as usize), &Units::default())?;
        if self.mover.steps.is_some() {
            self.trace.edges.insert((source as u32, target), first_step..self.steps());
        }
        Ok(())
    }

    fn edge_frequency(&self, source: usize, target: usize) -> f32 {
        let graph = &self.input.flow.graph;
        self.input.function.edge_frequency(
            graph.order[source],
            graph.successors[source].len(),
            graph.order[target],
        )
    }

    /// Puts an edge's moves before the branch, if they disturb nothing and cost the other edges less than a jump costs this one.
    fn write_edge_early(
        &mut self,
        source: usize,
        moves: &[(Site, Move)],
        claimed: &mut Units,
    ) -> Result<bool, Error> {
        let (machine, exit) = (self.input.machine, self.lives.points.exit(source));
        let taken = self.edge_frequency(source, moves[0].0.target as usize);
        if moves.len() as f32 * (self.input.flow.frequency[source] - taken) > taken * 1.01 {
            return Ok(false);
        }
        let busy = self.pieces.occupancy.at(exit).union(claimed);
        let mut written = Units::default();
        for (_, step) in moves {
            match step.to {
                Place::Register(register) if !busy.overlaps(machine.footprint(register)) => {
                    written.insert(machine.footprint(register))
                }
                _ => return Ok(false),
            }
        }
        self.batch.extend(moves.iter().map(|entry| entry.1));
        self.emit_between(exit, exit, claimed)?;
        *claimed = claimed.union(&written);
        Ok(true)
    }

    /// Gives each of these edges a block of its own.
    fn write_edges_apart(&mut self, source: usize, edges: &[&[(Site, Move)]]) -> Result<(), Error> {
        let (tables, order) = (self.input.machine.tables, &self.input.flow.graph.order);
        let mut detours = SmallVec::<[(Block, Block); 4]>::new();
        for moves in edges {
            let (target, start) = (moves[0].0.target as usize, self.mover.out.code.insts.len());
            self.write_edge(source, moves)?;
            let frequency = self.edge_frequency(source, target);
            detours.push((order[target], self.mover.out.new_block_before(order[target], start, frequency)));
        }
        if self.input.function.jumps_to_address(tables, order[source]) {
            return Err(Error::internal("an indirect branch needs moves".into()));
        }
        detours.sort_unstable();
        self.mover.out.redirect(tables, order[source], |target| {
            detours.binary_search_by_key(&target, |detour| detour.0).map_or(target, |found| detours[found].1)
        });
        Ok(())
    }

    /// Does what [`Rewriter::write_inst`] would, if the instruction needs no moves and is plain but for a tie.
    #[inline]
    fn write_plain(&mut self, inst: Inst, point: Point) -> bool {
        let has_moves = self.ahead.first().is_some_and(|entry| entry.0.point <= point + 2);
        if has_moves || !self.assign_plain(inst, point) && !self.assign_tied(inst, point) {
            return false;
        }
        self.mover.steps.iter_mut().for_each(|steps| steps.push(Event::Inst(inst)));
        self.mover.out.code.insts.push(inst);
        true
    }

    #[inline(always)]
    fn assign_plain(&mut self, inst: Inst, point: Point) -> bool {
        self.input.machine.is_plain(inst.opcode) && self.assign_operands(inst, point)
    }

    /// Assigns an instruction whose tied input is in its result's register already.
    #[inline]
    fn assign_tied(&mut self, inst: Inst, point: Point) -> bool {
        let Some(tie) = self.input.machine.tie(inst.opcode).filter(|tie| tie.is_alone) else { return false };
        let (operands, place) = (self.mover.out.code.operands_mut(inst), usize::from(tie.place));
        if let (Operand::Def(result), Operand::Use(input)) = (operands[0], operands[place])
            && input.is_virtual()
            && !self.lives.is_trivial(input)
            && let Some(register) = self.placement.register(input, point - 1)
            && self.placement.register(result, point + 1) == Some(register)
        {
            operands[place] = Operand::read(register);
            return self.assign_operands(inst, point);
        }
        false
    }

    #[inline(always)]
    fn assign_operands(&mut self, inst: Inst, point: Point) -> bool {
        self.mover.out.code.operands_mut(inst).iter_mut().all(|operand| {
            let (reg, point) = match operand {
                Operand::Def(reg) => (reg, point + 1),
                Operand::Use(reg) => (reg, point),
                other => return other.reg().is_none(),
            };
            self.placement.register(*reg, point).map(|register| *reg = register.into()).is_some()
        })
    }

    #[inline(never)]
    fn write_inst(&mut self, inst: Inst, point: Point) -> Result<(), Error> {
        let operands = self.input.function.code.operands(inst);
        if let Some(&Operand::Def(result)) = operands.first()
            && result.is_virtual()
            && let made = self.lives.values[result.index()]
            && made.remade_by != 0
            && self.register(result, made.born).is_none()
        {
            self.flush(point)?;
            return self.flush(point + 2);
        }
        self.assign(inst, point)?;
        match Fold::find(self.input, self.lives, self.placement, self.ahead, (inst, point)) {
            Some(fold) => self.place_folded(inst, point, fold)?,
            None => self.flush(point).and_then(|()| self.place(inst))?,
        }
        for operand in operands {
            if let Operand::FixedDef(result, fixed) = *operand
                && result.is_virtual()
                && let Some(to) = self.placement.place(result, point + 2)
            {
                let class = Some(self.input.function.classes[result.index()]);
                self.batch.extend(
                    Some(Move { to, from: Place::Register(fixed), class }).filter(|step| step.from != to),
                );
            }
        }
        self.flush(point + 2)
    }

    /// Appends the moves before an instruction, and its memory form. The moves after it are left in the batch.
    fn place_folded(&mut self, inst: Inst, point: Point, fold: Fold) -> Result<(), Error> {
        let (register, reads, writes) =
            (Place::Register(fold.register), fold.form.input.is_some(), fold.form.output.is_some());
        let (before, after) = (self.take_moves(point), self.take_moves(point + 2));
        self.batch.extend(before.iter().map(|entry| entry.1));
        self.batch.retain(|step| !reads || step.to != register);
        self.emit_between(point - 1, point, &Units::default())?;
        let operands = fold.operands(self.mover.out.code.operands(inst));
        let folded = self.mover.out.code.remake(inst, fold.form.opcode, &operands);
        self.mover.out.code.insts.push(folded);
        self.batch.extend(after.iter().map(|entry| entry.1).filter(|step| !writes || step.to != fold.place));
        if let Some(steps) = &mut self.mover.steps {
            steps.extend(reads.then_some(Event::Move(register, fold.place)));
            steps.push(Event::Inst(inst));
            steps.extend(writes.then_some(Event::Move(fold.place, register)));
            steps.push(Event::Forget(fold.register, fold.value));
        }
        Ok(())
    }

    /// Gives the instruction physical registers, and adds to the batch the moves that fill them.
    fn assign(&mut self, inst: Inst, point: Point) -> Result<(), Error> {
        let tables = self.input.machine.tables;
        let (info, operands) = (tables.info(inst.opcode), self.input.function.code.operands(inst));
        for (index, &operand) in operands.iter().enumerate() {
            let register = |rewriter: &Self, reg: Reg, point| {
                rewriter.register(reg, point).ok_or_else(|| {
                    Error::internal(format!("{} has no register for %{}", info.name, reg.index()))
                })
            };
            let assigned = match operand {
                Operand::Def(reg) => Operand::write(register(self, reg, point + 1)?),
                Operand::Use(reg) => Operand::read(match moved_into(info, inst, operands, index) {
                    None => register(self, reg, point)?,
                    Some((result, side)) => {
                        let whole =
                            register(self, operands[result].defined().expect("it is a result"), point + 1)?;
                        let to = side
                            .zip(tables.register(whole).halves)
                            .map_or(whole, |(side, halves)| halves[usize::from(side)]);
                        self.add_fetch(reg, point, Place::Register(to));
                        to
                    }
                }),
                Operand::FixedUse(reg, fixed) => {
                    self.add_fetch(reg, point, Place::Register(fixed));
                    Operand::FixedUse(fixed.into(), fixed)
                }
                Operand::FixedDef(_, fixed) => Operand::FixedDef(fixed.into(), fixed),
                _ => continue,
            };
            self.mover.out.code.operands_mut(inst)[index] = assigned;
        }
        Ok(())
    }

    /// Appends an instruction, or what is left to do for a pseudo of the engine's.
    #[inline]
    fn place(&mut self, inst: Inst) -> Result<(), Error> {
        self.mover.steps.iter_mut().for_each(|steps| steps.push(Event::Inst(inst)));
        let register = |index: usize| {
            self.mover.out.code.operands(inst)[index]
                .reg()
                .and_then(Reg::as_physical)
                .expect("it is assigned")
        };
        match inst.opcode {
            Opcode::PAIR | Opcode::ARGUMENTS => {}
            Opcode::COPY => self.mover.copy(None, register(0), register(1))?,
            opcode if opcode.takes_halves() => {
                let results = inst.operand_range().len() - 1;
                let halves = self.input.machine.tables.register(register(results)).halves;
                let halves = halves
                    .ok_or_else(|| Error::internal("a half is taken of a register that has none".into()))?;
                let sources = &halves[usize::from(inst.opcode == Opcode::HIGH_HALF)..][..results];
                let moves = (0..).zip(sources).map(|(index, &from)| Move {
                    to: Place::Register(register(index)),
                    from: Place::Register(from),
                    class: None,
                });
                self.batch.extend(moves);
                let values =
                    self.input.function.code.operands(inst).iter().filter_map(|result| result.defined());
                let born = values.clone().next().map_or(NONE, |reg| self.lives.values[reg.index()].born);
                if let Some(steps) = &mut self.mover.steps {
                    steps.extend(sources.iter().zip(values).map(|(&half, value)| Event::Name(half, value)));
                }
                self.emit_between(born - 1, born, &Units::default())?;
            }
            _ => self.mover.out.code.insts.push(inst),
        }
        Ok(())
    }
}
