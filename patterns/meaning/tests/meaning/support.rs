//! A scope to parse in, and seeded random expressions. The test of generated Rust uses these too.

use patsel_meaning::{Code, Expr, I256, Input, Name, Scope};
use patsel_tablegen::{Diagnostic, Sources, Span};

/// `a`, `b` and `c` are constants, `x` is not; the rest are fields and helpers.
struct Names;

impl Scope for Names {
    type Place = ();

    fn lookup(&mut self, (): &(), name: &str) -> Option<Name<()>> {
        let code = |text: &str| Code { text: text.into(), span: Span::default(), place: () };
        let helper = |parameters: &[&str], text| Name::Helper {
            parameters: parameters.iter().map(ToString::to_string).collect(),
            body: code(text),
        };
        Some(match name {
            "a" => Name::Binding(0),
            "b" => Name::Binding(1),
            "c" => Name::Binding(2),
            "x" => Name::RunTime(3),
            "Size" => Name::Int(I256::new(12)),
            "Sum" => Name::Code(code("a + b")),
            "Again" => Name::Code(code("Again + 1")),
            "clamp" => helper(&["v", "n"], "let most = (1 << n) - 1; max(0, min(v, most))"),
            "top" => helper(&["v"], "1 << width(v) - 1"),
            "twice" => helper(&["v"], "v + v"),
            "ping" => helper(&["v"], "pong(v)"),
            "pong" => helper(&["v"], "ping(v)"),
            _ => return None,
        })
    }

    fn names(&self, (): &()) -> Vec<String> {
        vec!["Size".into(), "clamp".into()]
    }
}

pub fn parse_in(sources: &mut Sources, text: &str) -> Result<Expr, Diagnostic> {
    let file = sources.add_text("test.pat", text);
    Expr::parse(text, sources.whole(file), (), &mut Names)
}

pub fn parse(text: &str) -> Expr {
    parse_in(&mut Sources::default(), text).unwrap_or_else(|error| panic!("{text}: {}", error.message()))
}

/// Values and widths for `a`, `b` and `c`.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub values: [u128; 3],
    pub widths: [u32; 3],
}

impl Sample {
    pub fn input(&self, input: Input) -> Option<I256> {
        match input {
            Input::Value(binding) => Some(self.values[binding as usize].into()),
            Input::Width(binding) => Some(self.widths[binding as usize].into()),
            _ => None,
        }
    }
}

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next() as usize % choices.len()]
    }

    pub fn widths(&mut self) -> [u32; 3] {
        let mut width = || self.pick(&[1, 3, 8, 8, 16, 32, 33, 64, 64, 128]);
        let first = width();
        [first, if width() > 8 { first } else { width() }, width()]
    }

    pub fn sample(&mut self, widths: [u32; 3]) -> Sample {
        let values = widths.map(|width| {
            let (any, top) = (u128::from(self.next()) << 64 | u128::from(self.next()), 1 << (width - 1));
            let choices =
                [0, 1, any % 8, any % 140, top, top - 1, u128::MAX, !(any % 8), 1 << (any % 128), any, any];
            self.pick(&choices) & u128::MAX >> (128 - width)
        });
        Sample { values, widths }
    }

    /// The text of an integer expression.
    pub fn int(&mut self, depth: u32) -> String {
        const LEAVES: &str = "a;b;c;a;b;signed(a);signed(b);signed(c);width(a);ones(b);0;1;-1;2;3;8;31;-128;255;\
            0x8000_0000;0xffff_ffff_ffff_ffff;(-1 << 63);(1 << 127)";
        const FORMS: &str = "I + I;I - I;I * I;I / I;I % I;I & I;I | I;I ^ I;I << I;I >> I;I << N;I >> N;I << (I & 7);\
            -I;!I;abs(I);min(I, I);max(I, I);log2(I);popcount(I);int(B);wrap(I, N);signed(I, N);wrap(I, I);\
            signed(I, I);wrap(I, width(a));bits(I, N + 2, 3);trailing_zeros(I, N);leading_zeros(I, N);\
            reverse_bits(I, N);swap_bytes(I, N);if B { I } else { I };if B { I } else { I };clamp(I, N);\
            { let a = wrap(I, N)# I };{ let (b, c) = if B { (wrap(I, 8), a) } else { (wrap(I, 8), a) }# I };\
            { let v = I# if v < I && v != I { v + 1 } else { v >> 1 } };if a < N || b == I { I } else { I }";
        self.expand(if depth == 0 { LEAVES } else { FORMS }, depth)
    }

    /// The text of a condition.
    pub fn bool(&mut self, depth: u32) -> String {
        const TESTS: &str = "I == I;I != I;I < I;I <= I;I > I;I >= I;is_power_of_two(I);bit(I, N);bit(I, I)";
        const FORMS: &str = "B && B;B || B;!B;B ^ B;B == B;B & B;B | B";
        let forms = if depth == 0 || !self.next().is_multiple_of(3) { TESTS } else { FORMS };
        self.expand(forms, depth)
    }

    /// Picks one of `forms`, and fills in each integer `I`, condition `B` and width `N`. `#` is a semicolon.
    fn expand(&mut self, forms: &str, depth: u32) -> String {
        let form = self.pick(&forms.split(';').collect::<Vec<_>>());
        let parts = form.chars().map(|letter| {
            let depth = depth.saturating_sub(self.pick(&[1, 1, 2]));
            match letter {
                'I' => self.int(depth),
                'B' => self.bool(depth),
                'N' => self.pick(&[1, 5, 8, 16, 32, 63, 64, 128]).to_string(),
                '#' => ";".into(),
                _ => letter.into(),
            }
        });
        format!("({})", parts.collect::<String>())
    }
}
