//! Operands at the edges of what an instruction takes, and at random.

use fastrand::Rng;
use patsel::FeatureSet;
use patsel_code::forms::{Derived, Layout, POINTER, Site, Test, UNNUMBERED, Values, Word};
use patsel_code::{
    Block, ClassId, ImmInfo, InstInfo, Operand, OperandInfo, PhysReg, Referent, Symbol, Tables, Traits,
};
use std::collections::HashMap;

pub struct Drawer {
    tables: &'static Tables,
    features: FeatureSet,
    pub rng: Rng,
    /// Some of the numbers that each kind of immediate takes, in order.
    numbers: HashMap<*const ImmInfo, Vec<i64>>,
}

/// A choice for one operand, with the number that a form reads for it.
type Choice = (Operand, i64);

impl Drawer {
    pub fn new(tables: &'static Tables, features: FeatureSet) -> Drawer {
        Drawer { tables, features, rng: Rng::with_seed(1), numbers: HashMap::new() }
    }

    /// Operands that pass the tests of `layout`, if any were found. In turn 0 each is the least, and in turn 1 the greatest.
    pub fn draw(&mut self, info: &InstInfo, layout: &Layout, turn: usize) -> Option<Vec<Operand>> {
        let (mut operands, mut values) = (Vec::new(), Values::default());
        for place in 0..info.operands.len() {
            let mut choices = self.choices(info, layout, place);
            self.keep_addresses(&mut choices, layout, place, &values);
            let tests: Vec<&Test> = layout.tests.iter().filter(|test| last_place(test) == place).collect();
            let rises_from = earlier_in_set(layout, place).map_or(i64::MIN, |earlier| values[earlier]);
            let passes = |(operand, value): &&Choice| {
                values[place] = *value;
                tests.iter().all(|test| test.holds(&values))
                    && (*value > rises_from || operand.reg().is_none())
                    && !overwrites_early(info, &operands, *operand)
            };
            match turn {
                0 => {}
                1 => choices.reverse(),
                _ => self.shuffle(&mut choices, rises_from != i64::MIN),
            }
            let &(operand, value) = choices.iter().find(passes)?;
            values[place] = value;
            operands.push(operand);
        }
        Some(operands)
    }

    /// Leaves the parts that make an address with those before them, and favours the few that have special forms.
    fn keep_addresses(&mut self, choices: &mut Vec<Choice>, layout: &Layout, place: usize, values: &Values) {
        let absent = i64::from(UNNUMBERED);
        for word in layout.words {
            let Word::Address { parts, sites, .. } = word else { continue };
            let [base, index, ..] = parts.map(|part| values[usize::from(part)]);
            let favoured = match parts.iter().position(|&part| usize::from(part) == place) {
                Some(0) => [POINTER, absent, 4, 5, 12, 13].get(self.rng.usize(..10)).copied(),
                Some(1) => (base == POINTER || self.rng.bool()).then_some(absent),
                Some(2) => (index == absent).then_some(0),
                Some(_) => {
                    let serves = |site: &&Site| site.is_from_end == (base == POINTER);
                    choices.retain(|choice| match choice.0 {
                        Operand::Symbol { relocation, .. } => {
                            sites.iter().filter(serves).any(|site| site.relocation == relocation)
                        }
                        _ => true,
                    });
                    [0, -128, 127, 128].get(self.rng.usize(..8)).copied()
                }
                None => None,
            };
            if choices.iter().any(|choice| Some(choice.1) == favoured) {
                choices.retain(|choice| Some(choice.1) == favoured);
            }
        }
    }

    /// A list of registers must leave room for the rest of itself, so it only skips a few.
    fn shuffle(&mut self, choices: &mut Vec<Choice>, is_listed: bool) {
        if is_listed { choices.retain(|_| self.rng.u8(..4) != 0) } else { self.rng.shuffle(choices) }
    }

    fn choices(&mut self, info: &InstInfo, layout: &Layout, place: usize) -> Vec<Choice> {
        let offset = [0, 16][self.rng.usize(..2)];
        let symbol = |site: &Site| {
            let offset = if site.kind.referent == Referent::Symbol { offset } else { 0 };
            (Operand::Symbol { symbol: Symbol::Global(0), relocation: site.relocation, offset }, 0)
        };
        match info.operands[place] {
            OperandInfo::Def(class) | OperandInfo::EarlyDef(class) => {
                self.registers(info, place, class, Operand::write)
            }
            OperandInfo::Use(class) | OperandInfo::TiedUse(class, _) => {
                self.registers(info, place, class, Operand::read)
            }
            OperandInfo::Imm(kind) => {
                let symbols: Vec<Choice> = sites(layout, place).map(symbol).collect();
                if !symbols.is_empty() && self.rng.u8(..3) == 0 {
                    symbols
                } else {
                    self.immediates(kind, layout, place)
                }
            }
            _ if info.is(Traits::BRANCH) => vec![(Operand::Block(Block(0)), 0)],
            // Without a relocation it can only be a block, as the top of a loop is.
            _ if sites(layout, place).next().is_some_and(|site| site.kind.elf == 0) => {
                vec![(Operand::Block(Block(0)), 0)]
            }
            _ => sites(layout, place).map(symbol).collect(),
        }
    }

    /// A result never goes to a hard-wired register, for which an assembler may have a spelling of its own.
    fn registers(
        &self,
        info: &InstInfo,
        place: usize,
        class: ClassId,
        make: fn(PhysReg) -> Operand,
    ) -> Vec<Choice> {
        let numbers = self.tables.encodings.expect("the target has encodings").numbers[class.index()];
        let fixed =
            info.fixed.iter().find(|(at, _)| usize::from(*at) == place).map(|(_, register)| *register);
        let members = self.tables.class(class).registers;
        let is_drawn = |&&register: &&PhysReg| match fixed {
            Some(fixed) => register == fixed,
            None => {
                members.len() == 1
                    || make(register).defined().is_none()
                    || !self.tables.register(register).is_constant
            }
        };
        let choices = members
            .iter()
            .filter(is_drawn)
            .map(|&register| (make(register), numbers[register.index()].into()));
        let mut choices: Vec<Choice> = choices.collect();
        choices.sort_by_key(|choice| choice.1);
        choices
    }

    fn immediates(&mut self, kind: &'static ImmInfo, layout: &Layout, place: usize) -> Vec<Choice> {
        let Drawer { features, rng, numbers, .. } = self;
        let numbers = numbers.entry(kind).or_insert_with(|| {
            let mut numbers = candidates(rng);
            for (_, derived) in layout.derived {
                if let Derived::Field(operand, decoding) = derived
                    && usize::from(*operand) == place
                {
                    numbers.extend((0..1000).filter_map(|_| decoding.number_of(rng.u64(..1 << 16))));
                }
            }
            numbers.retain(|&number| (kind.fits)(number, *features));
            numbers.sort_unstable();
            numbers.dedup();
            numbers
        });
        numbers.iter().map(|&number| (Operand::Imm(number), number)).collect()
    }
}

/// Small numbers, those around powers of two, and random ones of each size.
fn candidates(rng: &mut Rng) -> Vec<i64> {
    let mut numbers: Vec<i64> = (-32..=64).collect();
    for bit in 0..64 {
        let (power, random) = (1i64 << bit, rng.i64(..) >> bit);
        let near = [0, 1, 2, 4, 8, 16].map(|less| power.wrapping_sub(less));
        numbers.extend(near.into_iter().chain([
            power.wrapping_neg(),
            !power,
            random,
            random & !15,
            !random & !3,
        ]));
    }
    numbers
}

/// A test can be run once this operand is chosen.
fn last_place(test: &Test) -> usize {
    usize::from(match *test {
        Test::Is(operand, ..) | Test::IsNot(operand, ..) | Test::Extends { operand, .. } => operand,
        Test::Follows(first, second, _) => first.max(second),
    })
}

fn earlier_in_set(layout: &Layout, place: usize) -> Option<usize> {
    layout.derived.iter().find_map(|(_, derived)| {
        let Derived::Set(registers, _) = derived else { return None };
        registers.windows(2).find(|pair| usize::from(pair[1]) == place).map(|pair| pair[0].into())
    })
}

/// The fixups that a symbol in this place may get.
fn sites(layout: &Layout, place: usize) -> impl Iterator<Item = &'static Site> {
    let sites = layout.words.iter().flat_map(|word| match word {
        Word::Bits { sites, .. } | Word::Address { sites, .. } => *sites,
        _ => &[],
    });
    sites.filter(move |site| usize::from(site.operand) == place && !site.is_literal)
}

/// Whether `next` is a register that an earlier result, not tied to it, overwrites before it is read.
fn overwrites_early(info: &InstInfo, earlier: &[Operand], next: Operand) -> bool {
    let is_tied = matches!(info.operands[earlier.len()], OperandInfo::TiedUse(..));
    let mut earlier = info.operands.iter().zip(earlier);
    !is_tied
        && earlier
            .any(|(kind, operand)| matches!(kind, OperandInfo::EarlyDef(_)) && operand.reg() == next.reg())
}
