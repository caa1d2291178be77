; The kernels of one instruction. Words in braces are filled in for each chip.

; Runs the instruction on a column of 64-bit words for each operand. It writes a column for each
; result, and then one of the wave's flags. A thread beyond the last case repeats that case.
; Parameters: operands, results, length, and the logarithm of the threads that run one case.
map:
s_load_dwordx4 s[20:23], s[0:1], 0
s_load_dwordx2 s[24:25], s[0:1], 16
v_lshl_or_b32 v1, {group}, 8, v0
v_lshrrev_b32 v1, s25, v1
s_sub_u32 s26, s24, 1
v_min_u32 v1, s26, v1
v_lshlrev_b32 v1, 3, v1
s_lshl_b32 s26, s24, 3
{body}
s_endpgm

; Writes the operands of the indices from `first`: a = i >> right << left, and b = i & mask.
; Parameters: operands, length, first, right, left, mask.
generate:
s_load_dwordx8 s[20:27], s[0:1], 0
v_lshl_or_b32 v1, {group}, 8, v0
v_add3_u32 v2, v1, s23, 0
v_mov_b32 v3, 0
v_lshrrev_b64 v[4:5], s24, v[2:3]
v_lshlrev_b64 v[6:7], s25, v[4:5]
v_lshlrev_b32 v1, 3, v1
global_store_dwordx2 v1, v[6:7], s[20:21]
v_and_b32 v2, s26, v2
v_lshl_add_u32 v1, s22, 3, v1
global_store_dwordx2 v1, v[2:3], s[20:21]
s_endpgm

; Adds the hashes of the results to `sums`, which has a word for each thread of a group. It takes
; 2^16 threads. Parameters: results, length, first, sums.
reduce:
s_load_dwordx4 s[20:23], s[0:1], 0
s_load_dwordx2 s[24:25], s[0:1], 16
v_lshl_or_b32 v1, {group}, 8, v0
v_mov_b32 v8, 0
v_mov_b32 v9, 0
s_mov_b32 s26, 0
s_mov_b32 s27, 0x7f4a7c15
s_mov_b32 s28, 0x9e3779b9
s_mov_b32 s29, 0x1ce4e5b9
s_mov_b32 s30, 0xbf58476d
.Lnext:
v_add3_u32 v2, v1, s26, 0
v_lshlrev_b32 v3, 3, v2
global_load_dwordx2 v[4:5], v3, s[20:21]
v_add3_u32 v2, v2, s23, 0
v_mul_lo_u32 v6, v2, s27
v_mul_hi_u32 v7, v2, s27
v_mul_lo_u32 v3, v2, s28
v_add3_u32 v7, v7, v3, 0
v_xor_b32 v4, v4, v6
v_xor_b32 v5, v5, v7
v_mul_lo_u32 v6, v4, s29
v_mul_hi_u32 v7, v4, s29
v_mul_lo_u32 v2, v4, s30
v_mul_lo_u32 v3, v5, s29
v_add3_u32 v7, v7, v2, v3
v_xor_b32 v6, v6, v7
v_add_co_u32 v8, {vcc}, v8, v6
v_cndmask_b32 v2, 0, 1, {vcc}
v_add3_u32 v9, v9, v7, v2
s_add_u32 s26, s26, 0x10000
s_cmp_lt_u32 s26, s22
s_cbranch_scc1 .Lnext
v_lshlrev_b32 v0, 3, v0
global_atomic_add_x2 v0, v[8:9], s[24:25]{scope}
s_endpgm
