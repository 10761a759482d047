//! Inputs of any size, each large in one way. No rule can shrink them much.

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

fn function(body: String) -> String {
    format!("declare i32 @other(i32)\ndefine i32 @f(ptr %p, i32 %v0) {{\n{body}}}\n")
}

/// The instructions that load `%x{n}` from one of many places.
fn load(n: usize) -> String {
    format!("  %a{n} = getelementptr i32, ptr %p, i32 {}\n  %x{n} = load volatile i32, ptr %a{n}\n", n % 500)
}

pub fn many_functions(count: usize) -> String {
    let one = |n| {
        format!(
            "define i32 @f{n}(i32 %a, i32 %b) {{\n  %less = icmp slt i32 %a, {n}\n  br i1 %less, label %on, label %off\n\
             on:\n  %x = call i32 @f{}(i32 %b, i32 %a)\n  %y = mul i32 %x, %a\n  ret i32 %y\noff:\n  ret i32 %b\n}}\n",
            n - 1
        )
    };
    "declare i32 @f0(i32, i32)\n".to_owned() + &lines(count, one)
}

pub fn one_block(count: usize) -> String {
    let step = |n| {
        let mix = format!("  %m{n} = mul i32 %x{n}, %v{}\n  %v{n} = xor i32 %m{n}, {n}\n", n - 1);
        format!("{}{mix}  store i32 %v{n}, ptr %a{n}\n", load(n))
    };
    function(lines(count, step) + &format!("  ret i32 %v{count}\n"))
}

/// Loops in a row, each with a call on one of its two paths.
pub fn many_blocks(count: usize) -> String {
    let step = |n| {
        let (before, load) = (n - 1, load(n));
        format!(
            "  br label %top{n}\ntop{n}:\n  %i{n} = phi i32 [%v{before}, %end{before}], [%v{n}, %join{n}]\n{load}\
             \x20 %c{n} = icmp ult i32 %x{n}, %i{n}\n  br i1 %c{n}, label %side{n}, label %join{n}\n\
             side{n}:\n  %r{n} = call i32 @other(i32 %i{n})\n  br label %join{n}\n\
             join{n}:\n  %v{n} = phi i32 [%x{n}, %top{n}], [%r{n}, %side{n}]\n\
             \x20 %d{n} = icmp eq i32 %v{n}, %v0\n  br i1 %d{n}, label %end{n}, label %top{n}\nend{n}:\n"
        )
    };
    function(format!("end0:\n{}  ret i32 %v{count}\n", lines(count, step)))
}

/// All are loaded before a call, and used after it.
pub fn many_live_values(count: usize) -> String {
    let mix = |n| format!("  %m{n} = mul i32 %v{}, %k\n  %v{n} = xor i32 %m{n}, %x{n}\n", n - 1);
    let (loads, uses) = (lines(count, load), lines(count, mix));
    function(format!("{loads}  %k = call i32 @other(i32 %v0)\n{uses}  ret i32 %v{count}\n"))
}

/// Dense runs of cases, with gaps between them.
pub fn switch(count: usize) -> String {
    let cases = lines(count, |n| format!("    i32 {}, label %case{n}\n", n + n / 24 * 1000));
    let arms = lines(count, |n| format!("case{n}:\n{}  br label %end\n", load(n)));
    let inputs = lines(count, |n| format!(", [%x{n}, %case{n}]"));
    function(format!(
        "start:\n  switch i32 %v0, label %end [\n{cases}  ]\n{arms}end:\n  %r = phi i32 [0, %start]{inputs}\n  ret i32 %r\n"
    ))
}

pub fn chain(count: usize) -> String {
    let link = |n: usize| {
        let operation = ["add", "xor", "mul", "xor", "sub"][n % 5];
        let operand = if n.is_multiple_of(2) { (n % 1000 * 2 + 3).to_string() } else { "%v0".to_owned() };
        format!("  %v{n} = {operation} i32 %v{}, {operand}\n", n - 1)
    };
    function(lines(count, link) + &format!("  ret i32 %v{count}\n"))
}

pub fn initializer(count: usize) -> String {
    let entry = "{ i32, i8, ptr }";
    let entries = lines(count, |n| format!(", {entry} {{ i32 {n}, i8 {}, ptr @table }}", n % 100));
    format!("@table = global [{} x {entry}] [{entry} zeroinitializer{entries}]\n", count + 1)
}

/// A rule file.
pub fn many_rules(count: usize) -> String {
    let rule = |n: usize| {
        let operation = ["add", "xor", "or", "and", "mul"][n % 5];
        format!(
            "def r{n} : Combine<({operation} ({operation} i32:$x, {n}), imm:$c), ({operation} $x, ({operation} $c, {n}))>;\n"
        )
    };
    "include \"std.pat\"\n".to_owned() + &lines(count, rule)
}

/// A rule file whose one rule has a balanced tree of this many leaves.
pub fn one_large_rule(count: usize) -> String {
    fn tree(first: usize, count: usize) -> String {
        match count {
            1 => format!("$x{first}"),
            _ => format!("(sub {}, {})", tree(first, count / 2), tree(first + count / 2, count - count / 2)),
        }
    }
    format!("include \"std.pat\"\ndef r : Combine<(i32 (and {}, 0)), (value 0)>;\n", tree(0, count))
}

/// Goes to `taken` if `value` equals the argument.
fn branch(n: usize, value: &str, taken: &str, otherwise: &str) -> String {
    format!("  %c{n} = icmp eq i32 {value}, %v0\n  br i1 %c{n}, label %{taken}, label %{otherwise}\n")
}

fn store(value: &str) -> String {
    format!("  store volatile i32 {value}, ptr %p\n")
}

/// All are loaded first, and then each decides one branch.
pub fn live_across_branches(count: usize) -> String {
    let test = |n| {
        let branch = branch(n, &format!("%x{n}"), &format!("side{n}"), &format!("join{n}"));
        format!("{branch}side{n}:\n{}  br label %join{n}\njoin{n}:\n", store("%v0"))
    };
    function(lines(count, load) + &lines(count, test) + "  ret i32 0\n")
}

pub fn live_across_calls(count: usize) -> String {
    let made = lines(count, |n| format!("  %x{n} = call i32 @other(i32 %v0)\n"));
    function(made + &lines(count, |n| format!("  %y{n} = call i32 @other(i32 %x{n})\n")) + "  ret i32 0\n")
}

/// Each has a counter, which lives through all those within.
pub fn nested_loops(count: usize) -> String {
    let enter = |n| {
        format!("  br label %top{n}\ntop{n}:\n  %i{n} = phi i32 [0, %top{}], [%j{n}, %bottom{n}]\n", n - 1)
    };
    let leave = |inward| {
        let n = count + 1 - inward;
        let branch = branch(n, &format!("%j{n}"), &format!("bottom{}", n - 1), &format!("top{n}"));
        format!("bottom{n}:\n  %j{n} = add i32 %i{n}, 1\n{}{branch}", store(&format!("%j{n}")))
    };
    let (entries, exits) = (lines(count, enter), lines(count, leave));
    function(format!("top0:\n{entries}  br label %bottom{count}\n{exits}bottom0:\n  ret i32 0\n"))
}

/// On each trip, every phi takes its neighbour's value.
pub fn rotating_phis(count: usize) -> String {
    let phis = lines(count, |n| format!("  %r{n} = phi i32 [{n}, %start], [%r{}, %top]\n", n % count + 1));
    function(format!(
        "start:\n  br label %top\ntop:\n{phis}{}end:\n  ret i32 %r1\n",
        branch(0, "%r2", "end", "top")
    ))
}

/// Blocks that each go to one of their two neighbours, entered at both ends.
pub fn ladder(count: usize) -> String {
    let rung = |n: usize| {
        let branch = branch(n, &format!("%x{n}"), &format!("rung{}", n + 1), &format!("rung{}", n - 1));
        format!("rung{n}:\n{}{branch}", load(n))
    };
    let (entry, rungs) = (branch(0, "0", "rung1", &format!("rung{count}")), lines(count, rung));
    function(format!("{entry}rung0:\n  ret i32 0\n{rungs}rung{}:\n  ret i32 1\n", count + 1))
}

/// An interpreter whose cases all end in one computed goto.
pub fn computed_goto(count: usize) -> String {
    let addresses = lines(count, |n| format!(", ptr blockaddress(@f, %case{n})"));
    let targets = lines(count, |n| format!(", label %case{n}"));
    let cases = lines(count, |n| format!("case{n}:\n{}  br label %next\n", store(&n.to_string())));
    let dispatch = format!("  %to = load volatile ptr, ptr %p\n  indirectbr ptr %to, [{}]\n", &targets[2..]);
    format!("@cases = constant [{count} x ptr] [{}]\n", &addresses[2..])
        + &function(format!("  br label %next\nnext:\n{dispatch}{cases}"))
}
