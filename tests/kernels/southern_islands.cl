// The corners of AMD's first generation, in OpenCL C.

kernel void fractions(global const float* x, global float* raw, global float* safe) {
    size_t i = get_global_id(0);
    float whole;
    raw[i] = __builtin_amdgcn_fractf(x[i]);
    safe[i] = fract(x[i], &whole);
}

kernel void floors(global const double* x, global double* y) { y[get_global_id(0)] = floor(x[get_global_id(0)]); }

// libclc's `half_recip` and `native_recip` are a division that may be far off, which becomes one instruction.
kernel void reciprocals(global const float* x, global float* fast, global float* quotients, float numerator) {
    size_t i = get_global_id(0);
    fast[i] = native_recip(x[i]);
    quotients[i] = numerator / x[i];
}

kernel void reversed(global float* x, local float* scratch, short offset) {
    size_t i = get_local_id(0);
    scratch[i] = x[get_global_id(0)] + offset;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
}
