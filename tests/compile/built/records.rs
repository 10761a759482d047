//! C structs by value, against clang: built functions of random signatures call its code, and are called by it.

use crate::machines::Machine;
use crate::running::{folder, seeds};
use fastrand::Rng;
use patsel::Type;
use patsel::backend::Target;
use patsel::build::{Access, Backend, Builder, CType, Error, Linkage, Module, Signature, Symbol, Value};
use std::fs;

const FUNCTIONS: usize = 40;

/// Leaves of bytes, and nothing between them, are filled and compared.
const PRELUDE: &str = r#"
typedef float Floats __attribute__((vector_size(16)));
int putchar(int);
static void print(const char *text) { while (*text) putchar(*text++); }
__attribute__((noinline)) static void print_number(unsigned n) { if (n > 9) print_number(n / 10); putchar('0' + n % 10); }
__attribute__((noinline)) static void fill(volatile void *object, int size) {
  static unsigned state;
  for (int i = 0; i < size; i++) ((volatile char *)object)[i] = (state = state * 1664525 + 1013904223) >> 24;
}
__attribute__((noinline)) static void same(int line, volatile void *found, volatile void *wanted, int size) {
  int differs = 0;
  for (int i = 0; i < size; i++) differs |= ((volatile char *)found)[i] != ((volatile char *)wanted)[i];
  if (differs) print_number(line), putchar('\n');
}
#define SAME(found, wanted) same(__LINE__, &(found), &(wanted), sizeof(wanted));
// This relies on the bits above a narrow integer, where the ABI promises them.
#define SAME_NUMBER(found, wanted) { long long a_ = (found), b_ = (wanted); SAME(a_, b_) }
"#;

struct Types {
    rng: Rng,
    numbers: Vec<CType>,
}

impl Types {
    fn new(seed: u64, backend: &Backend) -> Types {
        use CType::*;
        let mut numbers = vec![I8, U8, I16, U16, I32, U32, I64, Pointer, F32, F32, F32, F64, F64, F64];
        let rare = [I128, Vector(Type::F32.with_lanes(4))];
        numbers.extend(rare.into_iter().filter(|ty| ty.layout(backend).is_ok()));
        Types { rng: Rng::with_seed(seed), numbers }
    }

    fn number(&mut self) -> CType {
        self.numbers[self.rng.usize(..self.numbers.len())].clone()
    }

    fn any(&mut self) -> CType {
        // Records of one kind of number have rules of their own.
        let only = (self.rng.u8(..3) == 0).then(|| self.number());
        if self.rng.u8(..3) == 0 { self.number() } else { self.record(2, &only) }
    }

    fn record(&mut self, depth: u8, only: &Option<CType>) -> CType {
        let count = [1, 1, 2, 2, 2, 3, 4, 5][self.rng.usize(..8)];
        let field = |_| match self.rng.u8(..12) {
            0 if depth > 0 => self.record(depth - 1, only),
            1 => CType::Array(Box::new(only.clone().unwrap_or_else(|| self.number())), self.rng.u64(1..4)),
            2 if self.rng.u8(..4) == 0 => CType::Array(Box::new(CType::U8), self.rng.u64(1..80)),
            _ => only.clone().unwrap_or_else(|| self.number()),
        };
        let fields = (0..count).map(field).collect();
        if self.rng.u8(..8) == 0 { CType::Union(fields) } else { CType::Struct(fields) }
    }
}

fn declaration(ty: &CType, name: &str) -> String {
    let base = match ty {
        CType::Array(element, length) => return declaration(element, &format!("{name}[{length}]")),
        CType::Struct(fields) | CType::Union(fields) => {
            let kind = if let CType::Union(_) = ty { "union" } else { "struct" };
            let fields = fields
                .iter()
                .enumerate()
                .map(|(index, field)| declaration(field, &format!("f{index}")) + "; ");
            format!("{kind} {{ {}}}", String::from_iter(fields))
        }
        CType::Pointer => "void *".into(),
        CType::F32 => "float".into(),
        CType::F64 => "double".into(),
        CType::I128 => "__int128".into(),
        CType::Vector(_) => "Floats".into(),
        _ => format!("__{}_TYPE__", format!("{ty:?}").replace('I', "INT").replace('U', "UINT")),
    };
    format!("{base} {name}")
}

fn comparison(ty: &CType, found: &str, wanted: &str) -> String {
    match ty {
        CType::Struct(fields) | CType::Union(fields) => (fields.iter().enumerate())
            .map(|(index, field)| {
                comparison(field, &format!("{found}.f{index}"), &format!("{wanted}.f{index}"))
            })
            .collect(),
        CType::I8 | CType::U8 | CType::I16 | CType::U16 | CType::I32 | CType::U32 => {
            format!("SAME_NUMBER({found}, {wanted}) ")
        }
        _ => format!("SAME({found}, {wanted}) "),
    }
}

/// The value at place `i` of signature `n` goes from `in_n_i` to `out_n_i`. Place 0 is the result.
fn c_side(n: usize, types: &[CType]) -> String {
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((1..types.len()).map(item)).join(", ");
    let parameters = list(&|i| format!("T{n}_{i} p{i}"));
    let check = |i: usize, found: String| comparison(&types[i], &found, &format!("in_{n}_{i}")) + "\n";
    let mut text = String::new();
    for (i, ty) in types.iter().enumerate() {
        text += &format!(
            "typedef {}; T{n}_{i} in_{n}_{i}, out_{n}_{i};\n",
            declaration(ty, &format!("T{n}_{i}"))
        );
    }
    text +=
        &format!("T{n}_0 take_{n}({parameters}); void give_{n}(void);\nT{n}_0 theirs_{n}({parameters}) {{\n");
    for i in 1..types.len() {
        text += &(check(i, format!("p{i}")) + &format!("fill(&p{i}, sizeof p{i});\n"));
    }
    text +=
        &format!("return in_{n}_0;\n}}\n__attribute__((optnone, noinline)) static void test_{n}(void) {{\n");
    text.extend((0..types.len()).map(|i| format!("fill(&in_{n}_{i}, sizeof in_{n}_{i});")));
    text += &format!("\nT{n}_0 result = take_{n}({});\ngive_{n}();\n", list(&|i| format!("in_{n}_{i}")));
    text += &check(0, "result".into());
    text.extend((0..types.len()).map(|i| check(i, format!("out_{n}_{i}"))));
    text + "}\n"
}

fn built_side(module: &mut Module, backend: &Backend, n: usize, types: &[CType]) -> Result<(), Error> {
    let mut data = |kind| -> Result<Vec<Symbol>, Error> {
        (0..types.len()).map(|i| module.declare_data(&format!("{kind}_{n}_{i}"), Linkage::Import)).collect()
    };
    let (inputs, outputs) = (data("in")?, data("out")?);
    let size = |i: usize| types[i].layout(backend).unwrap().size;
    let is_record = |i: usize| matches!(types[i], CType::Struct(_) | CType::Union(_));
    let read = |b: &mut Builder, i: usize| {
        let (address, bits) = (b.address_of(inputs[i]), 8 * size(i) as u32);
        match types[i] {
            _ if is_record(i) => address,
            CType::F32 | CType::F64 => b.load(Type::float(bits), address),
            CType::Vector(ty) => b.load(ty, address),
            _ => b.load(Type::int(bits), address),
        }
    };
    let write = |b: &mut Builder, i: usize, value: Value| {
        let (address, size) = (b.address_of(outputs[i]), b.constant(backend.pointer_type(), size(i)));
        if is_record(i) {
            b.memcpy(address, value, size)
        } else {
            b.store_with(value, address, Access::default().volatile())
        }
    };
    let signature = Signature::new(types[1..].to_vec(), types[0].clone());

    let mut b = Builder::new(&module.declare_function(&format!("take_{n}"), Linkage::Export, &signature)?);
    for i in 1..types.len() {
        let parameter = b.parameter(i - 1);
        write(&mut b, i, parameter);
    }
    let result = read(&mut b, 0);
    b.ret(result);
    module.define_function(b.finish()?)?;

    let theirs = module.declare_function(&format!("theirs_{n}"), Linkage::Import, &signature)?;
    let give =
        module.declare_function(&format!("give_{n}"), Linkage::Export, &Signature::new([], CType::Void))?;
    let mut b = Builder::new(&give);
    let arguments = Vec::from_iter((1..types.len()).map(|i| read(&mut b, i)));
    let result = b.call(&theirs, &arguments);
    write(&mut b, 0, result);
    b.ret(None);
    module.define_function(b.finish()?)
}

fn agrees_with_clang(machine: &Machine, target: &'static dyn Target, triple: &str, features: &str) {
    let backend = super::backend(target, triple, features);
    for seed in seeds("1..2") {
        let (mut random, mut module, mut c) =
            (Types::new(seed, &backend), Module::new(&backend), PRELUDE.to_owned());
        for n in 0..FUNCTIONS {
            let types = Vec::from_iter((0..random.rng.usize(2..13)).map(|_| random.any()));
            c += &c_side(n, &types);
            built_side(&mut module, &backend, n, &types).unwrap();
        }
        let tests = String::from_iter((0..FUNCTIONS).map(|n| format!("test_{n}(); ")));
        let folder = folder(machine, &format!("records-{seed}"));
        let files = [folder.join("theirs.c"), folder.join("ours.s")];
        fs::write(&files[0], format!("{c}int main(void) {{ {tests}print(\"done\\n\"); return 0; }}\n"))
            .unwrap();
        fs::write(&files[1], module.assembly().unwrap()).unwrap();
        let printed = machine.run(&files, &folder);
        assert!(printed == "done\n", "these lines of {} found a wrong value:\n{printed}", files[0].display());
        fs::remove_dir_all(folder).unwrap();
    }
}

macro_rules! abis {
    ($($name:ident: $target:path, $triple:literal $features:literal $qemu:literal $clang:literal;)*) => {$(
        #[test]
        #[ignore = "needs LLVM 22 and QEMU"]
        fn $name() {
            let machine = Machine::bare(stringify!($name), $triple, $clang, $qemu);
            agrees_with_clang(&machine, &$target, $triple, $features);
        }
    )*};
}

abis! {
    ilp32: patsel_riscv::RiscV, "riscv32-unknown-elf" "+m" "qemu-riscv32" "-march=rv32im -mabi=ilp32";
    ilp32d: patsel_riscv::RiscV, "riscv32-unknown-elf" "+m,+f,+d" "qemu-riscv32" "-march=rv32g -mabi=ilp32d";
    lp64f: patsel_riscv::RiscV, "riscv64-unknown-elf" "+m,+f" "qemu-riscv64" "-march=rv64imf -mabi=lp64f";
    lp64d: patsel_riscv::RiscV, "riscv64-unknown-elf" "+m,+f,+d" "qemu-riscv64" "-march=rv64gc -mabi=lp64d";
    aapcs_soft: patsel_arm::Arm, "armv7a-linux-gnueabi" "" "qemu-arm" "-marm -mfloat-abi=soft";
    aapcs_vfp: patsel_arm::Arm, "armv7a-linux-gnueabihf" "+vfp3" "qemu-arm" "-marm -mfpu=vfpv3-d16";
    hexagon: patsel_hexagon::Hexagon, "hexagon-unknown-elf" "" "qemu-hexagon" "-mv60 -G0";
    aapcs64: patsel_aarch64::AArch64, "aarch64-linux-gnu" "" "qemu-aarch64" "-march=armv8-a";
    system_v: patsel_x86::X86, "x86_64-linux-gnu" "" "qemu-x86_64" "-march=x86-64";
}
