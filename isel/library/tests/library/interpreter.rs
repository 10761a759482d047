//! The interpreter gives what the generated code gives: the same rules in the same order, building the same things.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use patsel_interpreted::Interpreted;
use patsel_ir::{Block, Function, Value};
use patsel_library::Rules;
use patsel_patterns::model::RuleKind;
use patsel_rewrite::{Context, KnownBits, Operation, Rewrite, RuleId, RuleSet, Type};
use patsel_tablegen::Sources;

use crate::generate::{Generator, interesting_bits};

/// Makes facts up, since both sides need only hear the same ones, and notes what is built.
struct Recorder {
    function: Function,
    seed: u64,
    fired: Vec<RuleId>,
    built: HashMap<Value, String>,
}

impl Recorder {
    fn dice(&self, value: Value, question: u64) -> Rng {
        Rng::with_seed(self.seed << 32 | question << 24 | value.index() as u64)
    }

    /// What was built as a tree, since the order of building decides the numbers of values.
    fn text(&self, value: Value) -> String {
        match self.function.constant_bits(value) {
            Some(bits) => format!("{} {bits}", self.function.ty(value)),
            None => self.built.get(&value).cloned().unwrap_or_else(|| format!("{value:?}")),
        }
    }

    /// Asks again with each rule that has fired switched off, until none is left.
    fn fire_all(
        &mut self,
        combine: impl Fn(&mut Recorder) -> Option<Rewrite<Value>>,
    ) -> Vec<(RuleId, String)> {
        let mut results = Vec::new();
        self.fired.clear();
        while let Some(Rewrite { rule, value }) = combine(self) {
            self.fired.push(rule);
            results.push((rule, self.text(value)));
        }
        results
    }
}

impl Context<Function> for Recorder {
    fn ir(&self) -> &Function {
        &self.function
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.intern_constant(ty, bits)
    }

    fn build(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        let texts: Vec<String> = operands.iter().map(|operand| self.text(*operand)).collect();
        let value = self.function.insert_before(root, operation, operands);
        self.built.insert(value, format!("({operation:?} {})", texts.join(", ")));
        value
    }

    fn known_bits(&mut self, value: Value) -> KnownBits {
        let (ty, rng) = (self.function.ty(value), &mut self.dice(value, 0));
        let (mask, bits) = match self.function.constant_bits(value) {
            Some(bits) => (ty.mask(), bits),
            None => (interesting_bits(rng, ty), interesting_bits(rng, ty)),
        };
        KnownBits { zeros: mask & !bits, ones: mask & bits }
    }

    fn sign_bits(&mut self, value: Value) -> u32 {
        self.dice(value, 1).u32(1..=self.function.ty(value).width())
    }

    fn demanded(&mut self, value: Value) -> u128 {
        interesting_bits(&mut self.dice(value, 2), self.function.ty(value))
    }

    fn is_enabled(&mut self, rule: RuleId) -> bool {
        !self.fired.contains(&rule)
    }
}

#[test]
fn the_interpreter_agrees_with_the_generated_code() {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", "include \"bundled.pat\"");
    let program = &patsel_patterns::load(&mut sources, root).expect("the macro has loaded the same file");
    let interpreted = Interpreted::new(program);
    let combines: Vec<_> = program.rules_of(RuleKind::Combine).map(|(_, rule)| rule).collect();
    let mut fired = BTreeSet::new();
    for (seed, rule) in (0..).zip(combines.iter().cycle().take(4 * combines.len())) {
        let [mut compiled, mut read] = [(); 2].map(|()| {
            let mut rng = Rng::with_seed(seed);
            let mut generator = Generator::new(program, &mut rng);
            generator.add(rule);
            let (fired, built) = Default::default();
            Recorder { function: generator.finish(), seed, fired, built }
        });
        for value in Vec::from_iter(compiled.function.instructions(Block::ENTRY)) {
            let case = format!("{value:?} of a function for `{}`, with seed {seed}", rule.name);
            assert_eq!(
                read.fire_all(|cx| interpreted.combine::<Function>(cx, value)),
                compiled.fire_all(|cx| Rules::combine(cx, value)),
                "{case}"
            );
            assert_eq!(
                interpreted.known_bits::<Function>(&mut read, value),
                Rules::known_bits(&mut compiled, value),
                "{case}"
            );
            assert_eq!(
                interpreted.sign_bits::<Function>(&mut read, value),
                Rules::sign_bits(&mut compiled, value),
                "{case}"
            );
            fired.extend(compiled.fired.iter().copied());
        }
    }
    assert!(fired.len() * 10 > combines.len() * 7, "only {} of {} rules fired", fired.len(), combines.len());
}
