use crate::{EVERYTHING, dump, expect_file, read};
use patsel_core::{Op, Type};
use patsel_ir::{
    Address, Attributes, Base, Block, Chunk, Definition, Extension, Function, GlobalId, Linkage, Source,
    Structor, ThreadLocal,
};
use patsel_llvm::{BodyReader, File, Options};

#[test]
fn every_instruction() {
    expect_file("everything.dump", &dump(EVERYTHING).unwrap());
}

#[test]
fn the_top_level() {
    read(EVERYTHING, |module, _| {
        let id = |name| module.ids().find(|&id| module[id].name == name).unwrap();
        assert_eq!(module.triple.as_deref(), Some("riscv64-unknown-linux-gnu"));
        assert_eq!(module.flag("target-abi"), Some("lp64d"));
        assert_eq!(module.constructors, [Structor { priority: 101, function: id("start"), key: None }]);
        assert!(module[id("with space")].is_declaration());

        let string = &module[id("__unnamed_0")];
        assert!(string.linkage == Linkage::Private && string.dso_local && string.unnamed_addr);
        let counter = &module[id("counter")];
        assert_eq!((counter.thread_local, counter.align.bytes()), (Some(ThreadLocal::InitialExec), 4));
        assert_eq!(
            (counter.section.as_deref(), counter.comdat.as_deref()),
            (Some(".tbss.counter"), Some("group"))
        );
        let aliasee = Address { base: Base::Global(id("table")), offset: 8 };
        assert!(matches!(module[id("other")].definition, Definition::Alias(address) if address == aliasee));
        let header = module[id("memory")].header().unwrap();
        assert_eq!(
            (header.cpu.as_deref(), header.features.as_deref()),
            (Some("generic-rv64"), Some("+m,+a"))
        );
    })
    .unwrap();
}

#[test]
fn calls_inherit_from_their_callees() {
    read(EVERYTHING, |_, functions| {
        let function = &functions[4];
        let calls: Vec<_> =
            function.instructions(Block::ENTRY).filter(|&value| function.op(value) == Op::CALL).collect();
        let abis = function.argument_abis(calls[0]);
        assert_eq!(
            (abis[0].byval, abis[0].align.bytes(), abis[1].extension),
            (Some(32), 16, Extension::Zero)
        );
        assert!(function.call(calls[0]).attributes.contains(Attributes::COLD));
        let variadic = function.call(calls[1]);
        assert_eq!((variadic.fixed_arguments, variadic.result.extension), (Some(1), Extension::Sign));
    })
    .unwrap();
}

#[test]
fn weights_and_labels() {
    read(EVERYTHING, |_, functions| {
        let weights = |function: &Function| {
            function.successors(Block::ENTRY).iter().map(|edge| edge.weight).collect::<Vec<_>>()
        };
        assert_eq!(weights(&functions[4]), [2000, 1]);
        assert_eq!(weights(&functions[5]), [3, 30, 1]);
        let labels: Vec<_> =
            functions[5].blocks().map(|block| functions[5].label(block).map(|label| label.0)).collect();
        assert_eq!(labels, [None, None, Some(0), None, Some(1)]);
    })
    .unwrap();
}

fn initializer(layout: &str, value: &str) -> Vec<Chunk> {
    let text = format!("target datalayout = \"{layout}\"\n@g = global {value}\n@h = global i8 0");
    let chunks = read(text, |module, _| match &module.globals[0].definition {
        Definition::Variable(variable) => variable.initializer.clone(),
        _ => None,
    });
    chunks.unwrap().unwrap()
}

#[test]
fn initializers_are_flat() {
    use Chunk::{Bytes, Zeros};
    assert_eq!(
        initializer("e", "{ i8, i32 } { i8 1, i32 -2 }"),
        [Bytes(vec![1, 0, 0, 0, 254, 255, 255, 255])]
    );
    assert_eq!(initializer("e", "<{ i8, i16 }> <{ i8 1, i16 2 }>"), [Bytes(vec![1, 2, 0])]);
    assert_eq!(initializer("E", "i24 66051"), [Bytes(vec![1, 2, 3, 0])]);
    assert_eq!(initializer("e", "i1 true"), [Bytes(vec![1])]);
    assert_eq!(initializer("e", "float -2.5"), [Bytes((-2.5f32).to_le_bytes().to_vec())]);
    assert_eq!(initializer("e", "<3 x i8> splat (i8 9)"), [Bytes(vec![9, 9, 9, 0])]);
    assert_eq!(initializer("e", r#"[3 x i8] c"\\\0Aa""#), [Bytes(b"\\\na".to_vec())]);
    assert_eq!(initializer("e", "[2 x i32] [i32 0, i32 undef]"), [Zeros(8)]);
    let sparse = "{ [1000000000000 x i8], i8 } { [1000000000000 x i8] zeroinitializer, i8 7 }";
    assert_eq!(initializer("e", sparse), [Zeros(1_000_000_000_000), Bytes(vec![7])]);
}

#[test]
fn numbers_of_every_length() {
    for number in
        (0..38).flat_map(|power| [10i128.pow(power) - 1, 10i128.pow(power) * 9 / 7, -(10i128.pow(power))])
    {
        let expected =
            if number == 0 { Chunk::Zeros(16) } else { Chunk::Bytes(number.to_le_bytes().to_vec()) };
        assert_eq!(initializer("e", &format!("i128 {number}, align 16")), [expected]);
    }
}

#[test]
fn initializers_hold_addresses() {
    let address = |offset| Address { base: Base::Global(GlobalId(1)), offset };
    assert_eq!(
        initializer("p:32:32", "{ i8, ptr } { i8 0, ptr getelementptr ([4 x i16], ptr @h, i32 -1, i32 1) }"),
        [Chunk::Zeros(4), Chunk::Address { address: address(-6), relative_to: None, size: 4 }]
    );
    assert_eq!(
        initializer(
            "e",
            "i32 trunc (i64 sub (i64 ptrtoint (ptr @h to i64), i64 ptrtoint (ptr @g to i64)) to i32)"
        ),
        [Chunk::Address { address: address(0), relative_to: Some(Base::Global(GlobalId(0))), size: 4 }]
    );
    let nothing = "i64 sub (i64 ptrtoint (ptr @h to i64), i64 ptrtoint (ptr @h to i64))";
    assert_eq!(initializer("e", nothing), [Chunk::Zeros(8)]);
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let plain = dump(EVERYTHING);
    assert_eq!(dump(EVERYTHING.replace('\n', "\r\n")), plain);
    assert_eq!(dump(EVERYTHING.replace("  ", "\t").trim_end()), plain);
    assert_eq!(dump([b"\xef\xbb\xbf; caf\xe9\n", EVERYTHING.as_bytes()].concat()), plain);
}

#[test]
fn typed_pointers_read_as_plain_ones() {
    let typed = "%node = type { [2 x %node]*, void (%node)*, i32 }
        define i32 @f(i8* %p) {
          %n = bitcast i8* %p to %node*
          %a = getelementptr %node, %node* %n, i32 0, i32 2
          %x = load i32, i32* %a
          call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression())
          %y = call i32 bitcast (i32 (i8*)* @f to i32 (i32 addrspace(0)*)*)(i32* %a)
          ret i32 %y
        }";
    let plain = "define i32 @f(ptr %p) {
          %a = getelementptr { ptr, ptr, i32 }, ptr %p, i32 0, i32 2
          %x = load i32, ptr %a
          %y = call i32 @f(ptr %a)
          ret i32 %y
        }";
    assert_eq!(dump(typed).unwrap(), dump(plain).unwrap());
}

#[test]
fn the_target_supplies_a_layout_and_intrinsics() {
    let source = Source::new(
        "in.ll",
        "target triple = \"tiny\"\ndefine i32 @f() { %x = call i32 @llvm.tiny.id() ret i32 %x }",
    );
    let options = Options {
        data_layout: &|triple| (triple == Some("tiny")).then_some("p:16:16"),
        intrinsic: &|name| (name == "llvm.tiny.id").then_some(Op::declared(3)),
    };
    let (file, mut function) = (File::read(&source, &options).unwrap(), Function::default());
    BodyReader::new(&file).read(GlobalId(0), &mut function).unwrap();
    assert_eq!(file.module.types.layout().pointer_width(0), 16);
    let first = function.first(Block::ENTRY).unwrap();
    assert_eq!((function.op(first), function.ty(first)), (Op::declared(3), Type::I32));
}

#[test]
fn bodies_are_read_in_any_order_on_any_thread() {
    let source = Source::new("in.ll", EVERYTHING);
    let file = &File::read(&source, &Options::default()).unwrap();
    read(EVERYTHING, |module, functions| {
        std::thread::scope(|scope| {
            for (id, expected) in module.bodies().zip(&functions) {
                scope.spawn(move || {
                    let mut function = Function::default();
                    BodyReader::new(file).read(id, &mut function).unwrap();
                    assert_eq!(function.dump(module), expected.dump(module));
                });
            }
        });
    })
    .unwrap();
}
