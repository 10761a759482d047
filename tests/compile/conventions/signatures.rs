//! Random C types, and functions on them that check what they are given.

use crate::machines::Library;
use crate::random::Dice;

const TYPES: usize = 24;
const FUNCTIONS: usize = 12;

const NARROW: [&str; 4] = ["signed char", "unsigned char", "short", "unsigned short"];
const INTEGERS: [&str; 4] = ["int", "unsigned", "long long", "__int128"];
const FLOATS: [&str; 6] = ["half", "float", "float", "double", "double", "quad"];
const LANES: [(&str, u64); 6] =
    [("char", 1), ("short", 2), ("int", 4), ("long long", 8), ("float", 4), ("double", 8)];

#[derive(Clone)]
struct Type {
    name: String,
    /// The path to each number or vector in it, with the count of a vector's lanes. Padding is not compared.
    leaves: Vec<(String, Option<u64>)>,
}

impl Type {
    fn scalar(name: &str) -> Type {
        Type { name: name.into(), leaves: vec![(String::new(), None)] }
    }

    fn comparison(&self, found: &str, wanted: &str) -> String {
        if NARROW.iter().chain(&INTEGERS[..2]).any(|name| *name == self.name) {
            return format!("  SAME_NUMBER({found}, {wanted});\n");
        }
        let compare = |(path, lanes): &(String, Option<u64>)| match lanes {
            Some(count) => format!(" SAME_LANES({found}{path}, {wanted}{path}, {count});"),
            None => format!(" SAME({found}{path}, {wanted}{path});"),
        };
        format!(" {} // {}\n", self.leaves.iter().map(compare).collect::<String>(), self.name)
    }

    /// Whether `...` takes it as it is.
    fn may_be_unnamed(&self, limits: Limits) -> bool {
        let is_vector = matches!(&self.leaves[..], [(path, Some(_))] if path.is_empty());
        (limits.has_wide_unnamed || !is_vector && self.name != "__int128")
            && self.name != "float"
            && !NARROW.contains(&self.name.as_str())
    }
}

/// What clang's code for a machine can be asked.
#[derive(Clone, Copy)]
pub struct Limits {
    /// In bytes.
    pub longest_vector: u64,
    /// Whether its `va_arg` looks for every vector and `__int128` where its calls put them.
    pub has_wide_unnamed: bool,
}

struct Writer {
    dice: Dice,
    limits: Limits,
    declared: Vec<Type>,
    text: String,
}

/// What follows `prelude.c`.
pub fn program(seed: u64, limits: Limits) -> String {
    let dice = Dice::new(seed, Library::Bare);
    let mut writer = Writer { dice, limits, declared: Vec::new(), text: String::new() };
    for number in 0..TYPES {
        let name = format!("T{number}");
        let ty = if number % 3 == 0 { writer.vector(name) } else { writer.record(name) };
        writer.declared.push(ty);
    }
    (0..FUNCTIONS).for_each(|number| writer.function(number));
    let calls: String = (0..FUNCTIONS).map(|number| format!(" call{number}();")).collect();
    format!("{}\nstatic void call_all(void) {{{calls} }}\n", writer.text)
}

impl Writer {
    fn any(&mut self) -> Type {
        match self.dice.below(8) {
            0 => Type::scalar(self.dice.pick(&NARROW)),
            1 => Type::scalar(self.dice.pick(&INTEGERS)),
            2..5 => Type::scalar(self.dice.pick(&FLOATS)),
            _ => self.dice.pick(&self.declared),
        }
    }

    fn vector(&mut self, name: String) -> Type {
        let ((lane, size), longest) = (self.dice.pick(&LANES), self.limits.longest_vector);
        let bytes = self.dice.pick(&[2, 4, 8, 8, 16, 16, longest / 4, longest / 2, longest]);
        let count = if self.dice.one_in(10) { 3 } else { (bytes / size).max(1) };
        self.text += &format!("typedef {lane} {name} __attribute__((ext_vector_type({count})));\n");
        Type { name, leaves: vec![(String::new(), Some(count))] }
    }

    /// A struct or a union. Many are small or have members of one type, as ABIs treat those apart.
    fn record(&mut self, name: String) -> Type {
        let (first, is_uniform) = (self.any(), self.dice.one_in(3));
        let (mut members, mut leaves) = (String::new(), Vec::new());
        for index in 0..self.dice.pick(&[0, 1, 1, 2, 2, 2, 3, 4, 5]) {
            let ty = if is_uniform { first.clone() } else { self.any() };
            let ty = if ty.leaves.len() > 4 { Type::scalar("int") } else { ty };
            let length = self.dice.one_in(6).then(|| self.dice.below(4));
            let align = if self.dice.one_in(10) { 8 << self.dice.below(3) } else { 0 };
            let brackets = length.map(|length| format!("[{length}]")).unwrap_or_default();
            let aligned =
                if align == 0 { String::new() } else { format!(" __attribute__((aligned({align})))") };
            members += &format!(" {} m{index}{brackets}{aligned};", ty.name);
            let elements = length
                .map_or(vec![String::new()], |length| (0..length).map(|at| format!("[{at}]")).collect());
            for element in elements {
                leaves.extend(
                    ty.leaves.iter().map(|(path, lanes)| (format!(".m{index}{element}{path}"), *lanes)),
                );
            }
        }
        let kind = self.dice.pick(&[
            "struct",
            "struct",
            "struct",
            "struct",
            "union",
            "struct __attribute__((packed))",
        ]);
        self.text += &format!("typedef {kind} {{{members} }} {name};\n");
        Type { name, leaves }
    }

    /// A function that compares its arguments with variables, and one that calls the other side's with those.
    fn function(&mut self, n: usize) {
        let (result, count) = (self.any(), self.dice.pick(&[1, 3, 6, 10, 14, 22]));
        let favourite = self.any();
        let mut types: Vec<Type> =
            (0..count).map(|_| if self.dice.one_in(3) { favourite.clone() } else { self.any() }).collect();
        let is_variadic = self.dice.one_in(4);
        let named = if is_variadic { 1 + self.dice.below(count as u64) as usize } else { count };
        for ty in types[named - 1..].iter_mut().filter(|ty| is_variadic && !ty.may_be_unnamed(self.limits)) {
            *ty = Type::scalar("int");
        }

        let list = |items: Vec<String>| items.join(", ");
        let parameters = list((0..named).map(|i| format!("{} a{i}", types[i].name)).collect());
        let parameters = parameters + if is_variadic { ", ..." } else { "" };
        let (r, mut variables, mut fills, mut checks) =
            (&result.name, String::new(), String::new(), String::new());
        for (i, ty) in types.iter().enumerate() {
            variables += &format!("SHARED {} v{n}_{i}; ", ty.name);
            fills += &format!(" FILL(v{n}_{i});");
            if i == named {
                checks += &format!("  __builtin_va_list rest; __builtin_va_start(rest, a{});\n", named - 1);
            }
            if i >= named {
                checks += &format!("  {0} a{i} = __builtin_va_arg(rest, {0});\n", ty.name);
            }
            checks += &ty.comparison(&format!("a{i}"), &format!("v{n}_{i}"));
        }
        self.text += &format!(
            "\n{variables}SHARED {r} r{n};\n{r} OTHER(f{n})({parameters});\n\
             {r} OWN(f{n})({parameters}) {{\n{checks}  return r{n};\n}}\n"
        );

        // A tail call that exchanges two arguments must read both before it writes either.
        let (mut order, mut callee): (Vec<usize>, _) = ((0..count).collect(), format!("OTHER(f{n})"));
        if !is_variadic && self.dice.one_in(2) {
            let is_favourite = |ty: &Type| ty.name == favourite.name;
            let ends = types.iter().position(is_favourite).zip(types.iter().rposition(is_favourite));
            ends.into_iter().for_each(|(first, last)| order.swap(first, last));
            let arguments = list(order.iter().map(|i| format!("a{i}")).collect());
            // ARM passes a long vector of three lanes by reference.
            let has_three_lanes = |ty: &Type| ty.leaves == [(String::new(), Some(3))];
            let tail = if types.iter().any(has_three_lanes) { "" } else { "TAIL " };
            self.text += &format!(
                "{r} OTHER(via{n})({parameters});\n{r} OWN(via{n})({parameters}) {{ {tail}return {callee}({arguments}); }}\n"
            );
            callee = format!("OTHER(via{n})");
        }
        let arguments = list(order.iter().map(|i| format!("v{n}_{i}")).collect());
        self.text += &format!(
            "__attribute__((noinline)) static void call{n}(void) {{\n {fills} FILL(r{n});\n  {r} r = {callee}({arguments});\n{}}}\n",
            result.comparison("r", &format!("r{n}"))
        );
    }
}
