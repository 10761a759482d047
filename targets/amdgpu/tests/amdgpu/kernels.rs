//! Whole kernels. Each buffer ends where its data does, so a lane that strays is an error.

use crate::{PROCESSORS, compile, with_gpu};

pub const KERNELS: &str = include_str!("kernels.ll");

#[test]
fn kernels_give_each_lane_its_value() {
    for cpu in PROCESSORS {
        with_gpu(KERNELS, cpu, |gpu| {
            let floats = |scale: f32| (0..100).map(|i| (i as f32 * scale).to_bits()).collect::<Vec<u32>>();
            let (y, x) = (gpu.buffer(&floats(1.0)), gpu.buffer(&floats(0.5)));
            for group in 0..3 {
                gpu.wave("axpy", group, &vec![vec![y, x, 3f32.to_bits().into(), 100]; 64]);
            }
            assert_eq!(gpu.words(y, 100), floats(2.5), "{cpu}");

            let out = gpu.buffer(&[0; 64]);
            gpu.wave("collatz", 0, &vec![vec![out]; 64]);
            let path = |start| {
                std::iter::successors(Some(start), |n| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 }))
            };
            let steps: Vec<u32> =
                (1..=64u32).map(|start| path(start).take_while(|&n| n != 1).count() as u32).collect();
            assert_eq!(gpu.words(out, 64), steps, "{cpu}");

            let (out, terms) = (gpu.buffer(&[0; 3]), gpu.buffer(&[10, 200, 3000]));
            for count in [3, 0] {
                gpu.wave("sum", 0, &vec![vec![out, terms, count, 1]; 64]);
                assert_eq!(gpu.words(out, 3), [3210, 3211, 3212].map(u32::wrapping_neg), "{cpu}");
            }

            let data = gpu.buffer(&[5; 12]);
            gpu.wave("quads", 0, &vec![vec![data, 200 << 32 | 100, 2]; 3]);
            assert_eq!(gpu.words(data, 12), [5, 5, 5, 5, 105, 210, 1, 20, 5, 5, 5, 5], "{cpu}");
        });
    }
}

/// The numbers of the registers that an operand such as `v[2:3]` names, with their file.
fn registers(operand: &str) -> Vec<(char, u32)> {
    let Some(file @ ('s' | 'v')) = operand.chars().next() else { return Vec::new() };
    let numbers = operand[1..].trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    first
        .parse()
        .ok()
        .zip(last.parse().ok())
        .into_iter()
        .flat_map(|(first, last)| first..=last)
        .map(|n| (file, n))
        .collect()
}

/// The simulator finishes each load at once, so the waits are checked on the text.
pub fn assert_loads_are_awaited(assembly: &str) {
    let (mut scalar, mut vector) = (Vec::new(), Vec::<Vec<(char, u32)>>::new());
    for line in assembly.lines() {
        let mut words = line.split([' ', ',', '\t']).filter(|word| !word.is_empty());
        let mnemonic = words.next().unwrap_or_default();
        let operands: Vec<_> = words.clone().map(registers).collect();
        let mut loading = scalar.iter().chain(vector.iter().flatten());
        let is_leaving = mnemonic.contains("branch") || mnemonic.ends_with(':') || mnemonic == "s_setpc_b64";
        assert!(
            !loading.any(|register| is_leaving || operands.concat().contains(register)),
            "{line} in\n{assembly}"
        );
        let result = || {
            if mnemonic.contains("_load_") || mnemonic.contains("_atomic_") {
                operands[0].clone()
            } else {
                Vec::new()
            }
        };
        match mnemonic.split('_').next().unwrap_or_default() {
            "flat" | "global" => vector.push(result()),
            _ if mnemonic == "s_endpgm" => (scalar, vector) = Default::default(),
            "s" => scalar.extend(result()),
            _ => {}
        }
        for word in words {
            if let Some(count) = word.strip_prefix("vmcnt(") {
                vector.drain(..vector.len().saturating_sub(count.trim_end_matches(')').parse().unwrap()));
            }
            scalar.retain(|_| word != "lgkmcnt(0)");
        }
    }
}

#[test]
fn no_register_is_touched_while_it_is_being_loaded() {
    PROCESSORS.into_iter().for_each(|cpu| assert_loads_are_awaited(&compile(KERNELS, cpu).unwrap()));
}

#[test]
fn a_uniform_loop_under_a_divergent_branch_stays_scalar() {
    let assembly = compile(KERNELS, "gfx900").unwrap();
    let sum = assembly.split("\nsum:").nth(1).unwrap().split(".size").next().unwrap();
    assert!(
        sum.contains("s_add_i32") && sum.contains("s_cmp_") && sum.contains("s_and_saveexec_b64"),
        "{sum}"
    );
}

#[test]
fn a_shader_ends_at_its_bottom() {
    let shader = "define amdgpu_cs i32 @f(i32 inreg %a, i32 inreg %b) {\n%c = icmp ult i32 %a, %b\n\
        br i1 %c, label %less, label %more\nless:\nret i32 7\nmore:\n%d = sub i32 %a, %b\nret i32 %d\n}";
    let assembly = compile(shader, "tonga").unwrap();
    assert!(
        assembly.matches("epilog").count() == 1 && assembly.contains("epilog follows\n\t.size"),
        "{assembly}"
    );
    with_gpu(shader, "tonga", |gpu| {
        assert_eq!([[2, 9], [9, 4]].map(|row| gpu.wave("f", 0, &[row.to_vec()])[0]), [7, 5]);
    });
}

#[test]
fn kernel_arguments_lie_as_the_fields_of_a_struct() {
    let assembly = compile(KERNELS, "tonga").unwrap();
    let fields = assembly.split("\nfields:").nth(1).unwrap();
    let loads = fields.lines().filter(|line| line.contains("s_load"));
    let offsets: Vec<&str> = loads.filter_map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(offsets, ["0", "20", "28", "32", "40"], "{fields}");
    assert!(fields.contains(".amdhsa_kernarg_size 52"), "{fields}");
}
