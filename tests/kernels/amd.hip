// Kernels that use what only AMD's chips have.
#include <hip/hip_runtime.h>

// A register of the hardware's, its lowest bit and its width.
constexpr int field(int id, int lowest, int width) { return id | lowest << 6 | (width - 1) << 11; }
#ifdef __GFX12__
constexpr int FLAGS = field(18, 0, 7);
#else
constexpr int FLAGS = field(3, 0, 7);
#endif

// It keeps the compiler from moving arithmetic across a change of MODE or a look at the flags.
__device__ float pinned(float x) {
    asm volatile("" : "+v"(x));
    return x;
}

template <class T> __global__ void twice(T* x) { x[threadIdx.x] *= 2; }

extern "C" {
// As `feclearexcept` and `fetestexcept` do.
__global__ void flags(const float* a, const float* b, float* y, unsigned* raised) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifndef __GFX12__
    __builtin_amdgcn_s_setreg(field(1, 8, 1), 0);
#endif
    y[i] = pinned(pinned(a[i]) * b[i]);
    raised[2 * i] = __builtin_amdgcn_s_getreg(FLAGS);
    __builtin_amdgcn_s_setreg(FLAGS, 0);
    raised[2 * i + 1] = __builtin_amdgcn_s_getreg(FLAGS);
}

// As `fesetround` does. Each block rounds in its own way.
__global__ void roundings(float a, float b, float* y, unsigned* modes) {
    __builtin_amdgcn_s_setreg(field(1, 0, 2), blockIdx.x);
    y[blockIdx.x] = pinned(pinned(a) + b);
    modes[blockIdx.x] = __builtin_amdgcn_s_getreg(field(1, 0, 8));
}

__global__ void quotients(const double* a, const double* b, double* y) { y[threadIdx.x] = a[threadIdx.x] / b[threadIdx.x]; }

__global__ void sizes(unsigned* y) {
    extern __shared__ unsigned dynamic[];
    dynamic[threadIdx.z] = 1;
    if (blockIdx.x == 1 && blockIdx.y == 2 && blockIdx.z == 3 && threadIdx.x == 4 && threadIdx.y == 2 && threadIdx.z == 1) {
        unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, dynamic[1], warpSize};
        for (int i = 0; i < 8; i++) y[i] = all[i];
    }
}

// Odd lanes take no part, and keep their old value.
__global__ void lanes(int* y) {
    int own = 100 + threadIdx.x, *out = y + 8 * threadIdx.x;
    out[0] = __builtin_amdgcn_update_dpp(-1, own, 0x111, 0xf, 0xf, false);
    out[1] = __builtin_amdgcn_update_dpp(-1, own, 0x103, 0xd, 0x7, true);
    out[2] = __builtin_amdgcn_mov_dpp(own, 0x140, 0xf, 0xf, true);
    out[3] = __builtin_amdgcn_ds_swizzle(own, 0x041f);
    out[4] = __builtin_amdgcn_ds_permute(4 * (threadIdx.x + 3), own);
    out[5] = __builtin_amdgcn_readlane(own, 7);
    if (threadIdx.x % 2) return;
    out[6] = __builtin_amdgcn_ds_bpermute(4 * (threadIdx.x / 2), own);
    out[7] = __popcll(__ballot(threadIdx.x % 3 == 0));
}
}
