//! The metadata note, from which HIP and OpenCL learn how to launch each kernel. The assembler takes it as YAML.

use patsel::backend::{Configuration, Field, Summary};

use crate::descriptor::Resources;

const WAVE_SIZE: usize = 64;
const LARGEST_GROUP: usize = 1024;
/// A group's waves share four units. Each has this many vector registers, and gives them out in fours.
const UNITS: usize = 4;
const VECTORS_PER_UNIT: usize = 256;

/// The hidden arguments that have one for each axis: the offset of the first, and the size of each.
const HIDDEN_BY_AXIS: [(&str, u32, u32); 4] =
    [("block_count", 0, 4), ("group_size", 12, 2), ("remainder", 18, 2), ("global_offset", 40, 8)];
const GRID_DIMS_OFFSET: u32 = 64;

/// A run time knows a processor only by its number.
const NUMBERS: [(&str, &str); 9] = [
    ("kaveri", "gfx700"),
    ("hawaii", "gfx701"),
    ("kabini mullins", "gfx703"),
    ("bonaire", "gfx704"),
    ("carrizo", "gfx801"),
    ("iceland tonga", "gfx802"),
    ("fiji polaris10 polaris11", "gfx803"),
    ("tongapro", "gfx805"),
    ("stoney", "gfx810"),
];

pub fn note(configuration: &Configuration, kernels: &[String]) -> String {
    let named = NUMBERS.iter().find(|(names, _)| names.split(' ').any(|name| name == configuration.cpu));
    let processor = named.map_or(configuration.cpu.as_str(), |(_, number)| *number);
    format!(
        "\n\t.amdgpu_metadata\n---\namdhsa.kernels:\n{}amdhsa.target: amdgcn-amd-amdhsa--{processor}\n\
         amdhsa.version: [1, 2]\n...\n\t.end_amdgpu_metadata\n",
        kernels.concat()
    )
}

/// One entry of `amdhsa.kernels`.
pub fn kernel(function: Summary, resources: &Resources) -> String {
    let align = function.parameters().map(|field| field.align.bytes()).fold(8, u64::max);
    let numbers = [
        ("kernarg_segment_size", resources.arguments as usize),
        ("kernarg_segment_align", align as usize),
        ("group_segment_fixed_size", 0),
        ("private_segment_fixed_size", 0),
        ("wavefront_size", WAVE_SIZE),
        ("sgpr_count", resources.scalars + resources.special_scalars),
        ("vgpr_count", resources.vectors),
        ("max_flat_workgroup_size", largest_group(function, resources)),
    ];
    let numbers: String = numbers.iter().map(|(key, number)| format!("    .{key}: {number}\n")).collect();
    let arguments = own_arguments(function) + &resources.hidden.map(hidden_arguments).unwrap_or_default();
    let (name, heading) = (escaped(function.name()), if arguments.is_empty() { "" } else { "    .args:\n" });
    format!("  - .name: !str \"{name}\"\n    .symbol: !str \"{name}.kd\"\n{numbers}{heading}{arguments}")
}

/// What the kernel was written for, unless so many work-items' registers do not fit.
fn largest_group(function: Summary, resources: &Resources) -> usize {
    let range = function.attribute("amdgpu-flat-work-group-size");
    let wanted = range.and_then(|range| range.split_once(',')?.1.trim().parse::<usize>().ok());
    let fitting = VECTORS_PER_UNIT / resources.vectors.next_multiple_of(4) * UNITS * WAVE_SIZE;
    wanted.unwrap_or(LARGEST_GROUP).min(fitting).min(LARGEST_GROUP)
}

fn own_arguments(function: Summary) -> String {
    let mut end = 0;
    let line = |field: Field| {
        let offset = field.align.round_up(end);
        end = offset + field.size;
        let kind = match field.address_space {
            Some(0) => "global_buffer, .address_space: generic",
            Some(1) => "global_buffer, .address_space: global",
            Some(3) => "dynamic_shared_pointer, .address_space: local, .pointee_align: 16",
            Some(4) => "global_buffer, .address_space: constant",
            _ => "by_value",
        };
        argument(offset, field.size, kind)
    };
    function.parameters().map(line).collect()
}

fn hidden_arguments(start: u32) -> String {
    let mut lines = String::new();
    for (name, first, size) in HIDDEN_BY_AXIS {
        for (index, axis) in (0..).zip(['x', 'y', 'z']) {
            lines += &argument(
                (start + first + index * size).into(),
                size.into(),
                &format!("hidden_{name}_{axis}"),
            );
        }
    }
    lines + &argument((start + GRID_DIMS_OFFSET).into(), 2, "hidden_grid_dims")
}

fn argument(offset: u64, size: u64, kind: &str) -> String {
    format!("      - {{ .offset: {offset}, .size: {size}, .value_kind: {kind} }}\n")
}

/// The text passes through the assembler's lexer before it is YAML, so nothing but a name's plainest letters is safe.
fn escaped(name: &str) -> String {
    let spell = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    name.chars().map(spell).collect()
}
