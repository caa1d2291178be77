; Softmax over each row of 32 values, in half of a wave.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl softmax
.p2align 8
.type softmax,@function
softmax:
  s_load_dwordx4 s[4:7], s[0:1], 0x0
  v_lshl_add_u32 v0, s2, 5, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)

  global_load_dword v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
  v_mul_f32 v1, 0x3fb8aa3b, v1 ; log2(e)
  v_exp_f32 v1, v1
  s_nop 0

  ds_swizzle_b32 v3, v1 offset:swizzle(SWAP,16)
  s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v1, v3
  ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,8)
  s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v2, v3
  ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,4)
  s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v2, v3
  ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,2)
  s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v2, v3
  ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,1)
  s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v2, v3

  v_rcp_f32 v2, v2
  s_nop 0
  v_mul_f32 v1, v1, v2
  global_store_dword v0, v1, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel softmax
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
  .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .name: logits
        .address_space: global
        .offset: 0
        .size: 8
        .value_kind: global_buffer
      - .name: shares
        .address_space: global
        .offset: 8
        .size: 8
        .value_kind: global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 16
    .max_flat_workgroup_size: 32
    .name: softmax
    .private_segment_fixed_size: 0
    .sgpr_count: 8
    .symbol: softmax.kd
    .vgpr_count: 4
    .wavefront_size: 64
amdhsa.version:
  - 1
  - 2
...
.end_amdgpu_metadata
