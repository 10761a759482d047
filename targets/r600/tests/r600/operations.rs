//! Each operation at each type, as a kernel whose threads load two values and store one.

use crate::{IN, OUT, assert_output, fill_buffers, simulate};
use fastrand::Rng;
use patsel_simulator::{Bits, Thread};

pub const THREADS: u32 = 6;

/// Two lanes, unsigned and signed; their width; and the second as a shift amount.
#[derive(Clone, Copy)]
struct Lanes {
    a: i128,
    b: i128,
    x: i128,
    y: i128,
    w: u32,
    n: u32,
}

/// It makes `%r` from `%a`, `%b` and `%n`. `T` is the type and `M` its mask, and `#1` is that number in each lane.
type Operation = (&'static str, fn(Lanes) -> i128);

const OPERATIONS: &[Operation] = &[
    ("%r = add T %a, %b", |v| v.a + v.b),
    ("%r = sub T %a, %b", |v| v.a - v.b),
    ("%r = mul T %a, %b", |v| v.a * v.b),
    ("%o = or T %a, %b; %m = and T %a, #77; %r = xor T %o, %m", |v| (v.a | v.b) ^ v.a & 77),
    ("%r = shl T %a, %n", |v| v.a << v.n),
    ("%r = lshr T %a, %n", |v| v.a >> v.n),
    ("%r = ashr T %a, %n", |v| v.x >> v.n),
    ("%s = lshr T %a, #3; %r = and T %s, #15", |v| v.a >> 3 & 15),
    ("%s = shl T %a, #3; %r = ashr T %s, #3", |v| v.a << (131 - v.w) >> (131 - v.w)),
    ("%r = call T @llvm.fshr(T %a, T %b, T %b)", |v| (v.a << v.w | v.b) >> v.n),
    ("%r = call T @llvm.fshl(T %a, T %b, T #3)", |v| v.a << 3 | v.b >> (v.w - 3)),
    ("%r = call T @llvm.smin(T %a, T %b)", |v| v.x.min(v.y)),
    ("%r = call T @llvm.smax(T %a, T %b)", |v| v.x.max(v.y)),
    ("%r = call T @llvm.umin(T %a, T %b)", |v| v.a.min(v.b)),
    ("%r = call T @llvm.umax(T %a, T %b)", |v| v.a.max(v.b)),
    ("%r = call T @llvm.uadd.sat(T %a, T %b)", |v| (v.a + v.b).min((1 << v.w) - 1)),
    ("%r = call T @llvm.ctpop(T %a)", |v| v.a.count_ones().into()),
    ("%r = call T @llvm.ctlz(T %a, i1 0)", |v| (v.a.leading_zeros() + v.w - 128).into()),
    ("%r = call T @llvm.cttz(T %a, i1 0)", |v| v.a.trailing_zeros().min(v.w).into()),
    ("%c = icmp eq T %a, %b; %r = sext M %c to T", |v| -i128::from(v.a == v.b)),
    ("%c = icmp ne T %a, %b; %r = sext M %c to T", |v| -i128::from(v.a != v.b)),
    ("%c = icmp slt T %a, %b; %r = sext M %c to T", |v| -i128::from(v.x < v.y)),
    ("%c = icmp sge T %a, %b; %r = sext M %c to T", |v| -i128::from(v.x >= v.y)),
    ("%c = icmp ugt T %a, %b; %r = zext M %c to T", |v| (v.a > v.b).into()),
    ("%c = icmp ule T %a, %b; %r = select M %c, T %n, T #99", |v| if v.a <= v.b { v.n.into() } else { 99 }),
    ("%c = trunc T %a to M; %r = select M %c, T %b, T %a", |v| if v.a & 1 == 1 { v.b } else { v.a }),
    ("%r = udiv T %a, #7", |v| v.a / 7),
    ("%r = sdiv T %a, #7", |v| v.x / 7),
];

/// These are long, so they are tried on scalars alone.
const DIVISIONS: &[Operation] = &[
    ("%s = lshr T %b, %n; %d = or T %s, #1; %r = udiv T %a, %d", |v| v.a / (v.b >> v.n | 1)),
    ("%s = ashr T %b, %n; %e = or T %s, #2; %d = and T %e, #-2; %r = srem T %a, %d", |v| {
        v.x % ((v.y >> v.n | 2) & -2)
    }),
];

pub struct Case {
    operation: Operation,
    width: u32,
    lanes: u32,
}

/// Each type is the width of a lane, and how many there are.
pub fn cases(types: &[(u32, u32)]) -> Vec<Case> {
    let of_type = |&(width, lanes): &(u32, u32)| {
        let operations = OPERATIONS.iter().chain(if lanes == 1 { DIVISIONS } else { &[] });
        operations.map(move |&operation| Case { operation, width, lanes })
    };
    types.iter().flat_map(of_type).collect()
}

/// The kernels `@k0`, `@k1` and so on.
pub fn module(cases: &[Case]) -> String {
    cases.iter().enumerate().map(|(number, case)| case.kernel(number)).collect()
}

impl Case {
    fn kernel(&self, number: usize) -> String {
        let Case { operation: (body, _), width, lanes } = *self;
        let of = |width: u32| if lanes == 1 { format!("i{width}") } else { format!("<{lanes} x i{width}>") };
        let mut text = format!(
            "define amdgpu_kernel void @k{number}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{; \
             %id = call i32 @llvm.r600.read.tidig.x(); %p = getelementptr [2 x T], ptr addrspace(1) %in, i32 %id; \
             %q = getelementptr T, ptr addrspace(1) %p, i32 1; %to = getelementptr T, ptr addrspace(1) %out, i32 %id; \
             %a = load T, ptr addrspace(1) %p; %b = load T, ptr addrspace(1) %q; %n = and T %b, #{}; {body}; \
             store T %r, ptr addrspace(1) %to; ret void\n}}\n",
            width - 1
        );
        while let Some((before, after)) = text.split_once('#') {
            let (number, rest) = after.split_at(after.find([';', ')']).unwrap());
            let constant = if lanes == 1 { number.into() } else { format!("splat (i{width} {number})") };
            text = format!("{before}{constant}{rest}");
        }
        text.replace("; ", "\n  ").replace('T', &of(width)).replace('M', &of(1))
    }

    /// What the threads read, and what they are to write.
    pub fn data(&self, rng: &mut Rng) -> (Vec<u8>, Vec<u8>) {
        let (w, mut input, mut output) = (self.width, Vec::new(), Vec::new());
        let bytes = |lane: i128| lane.to_le_bytes().into_iter().take(w as usize / 8);
        for thread in 0..THREADS {
            let edges = [0, 1, (1 << w) - 1, 1 << (w - 1)];
            let mut draw = |_| edges.get(rng.usize(..10)).copied().unwrap_or(rng.i128(0..1 << w));
            let first: Vec<i128> = (0..self.lanes).map(&mut draw).collect();
            let second = if thread == 0 { first.clone() } else { (0..self.lanes).map(draw).collect() };
            input.extend(first.iter().chain(&second).copied().flat_map(bytes));
            for (a, b) in first.into_iter().zip(second) {
                let [x, y] = [a, b].map(|lane| lane << (128 - w) >> (128 - w));
                output.extend(bytes((self.operation.1)(Lanes { a, b, x, y, w, n: b as u32 % w })));
            }
        }
        (input, output)
    }

    pub fn name(&self) -> String {
        format!("`{}` on {} lanes of {} bits", self.operation.0, self.lanes, self.width)
    }
}

#[test]
fn every_operation_gives_the_right_values() {
    let cases = cases(&[(8, 1), (16, 1), (32, 1), (8, 2), (8, 4), (16, 2), (16, 4), (32, 2), (32, 4)]);
    let (arguments, mut rng) = ([OUT, IN].map(|address| Bits::new(address.into(), 32)), Rng::with_seed(1));
    let thread = |id| Thread { arguments: arguments.to_vec(), item: [id, 0, 0], group: [0; 3] };
    let threads: Vec<Thread> = (0..THREADS).map(thread).collect();
    simulate(&module(&cases), |simulator, kernels| {
        assert_eq!(kernels.len(), cases.len());
        for (case, &kernel) in cases.iter().zip(kernels) {
            let (input, wanted) = case.data(&mut rng);
            fill_buffers(simulator.memory(), &input);
            simulator.launch(kernel, &threads, &mut std::io::sink()).unwrap();
            assert_output(simulator.memory(), wanted, &case.name());
        }
    });
}
