	.amdhsa_code_object_version 6

	.text
	.globl	fill
	.p2align	8
	.type	fill,@function
fill:
	s_load_dwordx2 s[4:5], s[2:3], 0
	s_load_dword s0, s[2:3], 2
	s_waitcnt lgkmcnt(0)
	v_cmp_lt_u32 s[0:1], v0, s0
	s_and_b64 vcc, exec, s[0:1]
	s_cbranch_scc0 .LBB1_2
	v_mul_lo_u32 v2, v0, v0
	v_ashrrev_i32 v1, 31, v0
	v_lshlrev_b32 v3, 2, v0
	v_alignbit_b32 v1, v1, v0, 30
	v_add_i32 v0, vcc, v3, s4
	v_mov_b32 v3, s5
	v_addc_u32 v1, vcc, v1, v3, vcc
	s_and_saveexec_b64 vcc, s[0:1]
	flat_store_dword v[0:1], v2
	s_mov_b64 exec, vcc
.LBB1_2:
	s_endpgm
	.size	fill, .-fill
	.section	.rodata
	.p2align	6
	.amdhsa_kernel fill
		.amdhsa_kernarg_size 12
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_sgpr 7
		.amdhsa_next_free_vgpr 4
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
	.end_amdhsa_kernel

	.text
	.globl	uniform
	.p2align	8
	.type	uniform,@function
uniform:
	s_lshr_b32 s0, s0, 5
	s_xor_b32 s0, s0, 0x3d090
	; the epilog follows
	.size	uniform, .-uniform

	.text
	.globl	divergent
	.p2align	8
	.type	divergent,@function
divergent:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_add_i32 v0, vcc, s16, v0
	v_and_b32 v0, 0xffff, v0
	v_min_u32 v0, 0x3e8, v0
	s_setpc_b64 s[30:31]
	.size	divergent, .-divergent

	.section	.bss,"aw",@nobits
	.globl	table
	.p2align	2
	.type	table,@object
table:
	.zero	16
	.size	table, 16
	.section	.note.GNU-stack,"",@progbits

	.amdgpu_metadata
---
amdhsa.kernels:
  - .name: !str "fill"
    .symbol: !str "fill.kd"
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 11
    .vgpr_count: 4
    .max_flat_workgroup_size: 1024
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 4, .value_kind: by_value }
amdhsa.target: amdgcn-amd-amdhsa--gfx704
amdhsa.version: [1, 2]
...
	.end_amdgpu_metadata
