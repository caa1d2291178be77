// The shapes that elementwise kernels come in.
#include <cuda_fp16.h>
#include <cmath>

__device__ __noinline__ float halve(float x) { return x * 0.5f; }
__constant__ float weights[4] = {1.5f, -2.0f, 0.25f, 8.0f};

__global__ void truncate(float x, float& y) { y = std::trunc(x); }
__global__ void truncate_wide(double x, double& y) { y = std::trunc(x); }

namespace geometry { __global__ void area(float side, float* y) { *y = side * side; } }
__constant__ float gain;

extern "C" {
__global__ void pick(float x, size_t n, float* y) { *y = n > 10 ? x : -x; }
__global__ void strided(size_t n, const float* x, float* y) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = 2 * x[i];
}
__global__ void copied(float x, float* y) { *y = x; }
__global__ void byte_at(size_t i, const char* text, int* y) { *y = text[i] + 1; }
__global__ void unset(float x, float* y) { *y = gain * x; }
__global__ void if_negative(float x, float* y) { if (x < 0) *y = x; }
__global__ void reversed(const float* x, float* y) {
    __shared__ float tile[32];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = tile[31 - threadIdx.x];
}
__global__ void saxpy(int n, float a, const float* x, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = a * x[i] + y[i];
}
__global__ void both(const float* x, float* s, float* c) { sincosf(x[threadIdx.x], s, c); }
__global__ void called(float x, float* y) { *y = halve(x) + 1.0f; }
__global__ void looked_up(int i, float x, float* y) { *y = weights[i & 3] * x; }
__global__ void halves(const __half* a, const __half* b, __half* c) { *c = __hadd(*a, *b); }
__global__ void vector(const float2* v, float* y) { *y = v->x - v->y; }
__global__ void wide_sin(const double* x, double* y) { *y = sin(*x); }
__global__ void wide_exp(const double* x, double* y) { *y = exp(*x); }
__global__ void shuffled(const float* x, float* y) { *y = __shfl_xor_sync(~0u, x[threadIdx.x], 1); }
__global__ void endless(float x, float* y) { for (volatile float v = x; v != 1.0f;) v = -v; *y = x; }
__global__ void integers(unsigned a, unsigned b, unsigned* y) {
    y[0] = __funnelshift_l(a, b, a);
    y[1] = __funnelshift_rc(a, b, b);
    y[2] = __umulhi(a, b);
    y[3] = __byte_perm(a, b, 0x5140);
    y[4] = __popc(a) + __clz(b);
    y[5] = __brev(a) ^ (unsigned)((int)b >> (a & 31));
}
}
