// A kernel for each column of captures/sm90/libm.tsv.xz. Its PTX holds NVIDIA's library code, so
// that is made by the test and never kept.
#define KERNEL(name, value)                                       \
    extern "C" __global__ void k_##name(const float* in, float* out) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x;            \
        float x = in[i];                                          \
        out[i] = value;                                           \
    }
#define CALL(name) KERNEL(name, name(x))

CALL(expf) CALL(exp2f) CALL(expm1f) CALL(logf) CALL(log2f) CALL(log1pf)
CALL(sinf) CALL(cosf) CALL(tanf) CALL(tanhf) CALL(atanf) CALL(erff) CALL(erfcf)
CALL(rsqrtf) CALL(cbrtf) CALL(truncf) CALL(roundf)
CALL(__expf) CALL(__logf) CALL(__sinf) CALL(__tanf)
KERNEL(sigmoid, 1.0f / (1.0f + expf(-x)))
KERNEL(silu_fast, __fdividef(x, 1.0f + __expf(-x)))
KERNEL(gelu, 0.5f * x * (1.0f + erff(x * 0.70710678f)))
KERNEL(pow25, powf(x, 2.5f))
