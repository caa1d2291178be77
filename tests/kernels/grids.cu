// Kernels whose threads cooperate, each with an order of operations that a test can repeat.
// What only NVIDIA has is left out for AMD.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#ifndef __HIP__
#include <cooperative_groups.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda_pipeline.h>
#include <mma.h>

using namespace nvcuda;
#endif

__device__ unsigned arrivals;
__constant__ float coefficients[3];
__device__ const char* names[2] = {"even", "odd"};

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ float twice(float x) { return 2 * x; }
__device__ __noinline__ float negated(float x) { return -x; }
__device__ __noinline__ float pick(const float* anywhere, int i) { return anywhere[i]; }

struct Affine { double scale; float offset; short repeats; };

#ifndef __HIP__
template <int M, int N, int K, class Factor, class Stored, class Sum, class A, class B>
__device__ void tile_product(const Stored* a, const Stored* b, Sum* d, int depth) {
    constexpr bool a_by_rows = cuda::std::is_same_v<A, wmma::row_major>, b_by_rows = cuda::std::is_same_v<B, wmma::row_major>;
    wmma::fragment<wmma::matrix_a, M, N, K, Factor, A> left;
    wmma::fragment<wmma::matrix_b, M, N, K, Factor, B> right;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
    wmma::load_matrix_sync(sum, d, N, wmma::mem_row_major);
    for (int k = 0; k < depth; k += K) {
        wmma::load_matrix_sync(left, a + (a_by_rows ? k : k * M), a_by_rows ? depth : M);
        wmma::load_matrix_sync(right, b + (b_by_rows ? k * N : k), b_by_rows ? N : depth);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(d, sum, N, wmma::mem_row_major);
}
#endif

extern "C" {
__global__ void reduction(const float* x, float* sums, int n) {
    extern __shared__ float part[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step >= 32; step /= 2) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    if (t >= 32) return;
    float sum = part[t];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (t == 0) sums[blockIdx.x] = sum;
}

__global__ void scan(const float* x, float* y) {
    __shared__ float both[2][256];
    int t = threadIdx.x, side = 0;
    both[0][t] = x[blockIdx.x * 256 + t];
    __syncthreads();
    for (int step = 1; step < 256; step *= 2, side ^= 1) {
        both[side ^ 1][t] = t >= step ? both[side][t] + both[side][t - step] : both[side][t];
        __syncthreads();
    }
    y[blockIdx.x * 256 + t] = both[side][t];
}

__global__ void sgemm(const float* a, const float* b, float* c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

__global__ void kahan(const float* x, float* sums, size_t n) {
    float sum = 0, lost = 0;
    size_t first = blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += gridDim.x * blockDim.x) {
        float term = x[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sums[first] = sum;
}

__global__ void histogram(const unsigned char* x, unsigned* counts, int n) {
    __shared__ unsigned own[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(own + x[i], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(counts + bin, own[bin]);
}

__global__ void transpose(const double* x, double* y, int rows, int columns) {
    __shared__ double tile[32][33];
    size_t plane = size_t(blockIdx.z) * rows * columns;
    for (int j = threadIdx.y; j < 32; j += blockDim.y) {
        int row = blockIdx.y * 32 + j, column = blockIdx.x * 32 + threadIdx.x;
        if (row < rows && column < columns) tile[j][threadIdx.x] = x[plane + row * columns + column];
    }
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += blockDim.y) {
        int column = blockIdx.x * 32 + j, row = blockIdx.y * 32 + threadIdx.x;
        if (row < rows && column < columns) y[plane + column * rows + row] = tile[threadIdx.x][j];
    }
}

#ifndef __HIP__
#define TILES(name, M, N, K, Factor, Stored, Sum, A, B)                             \
    __global__ void name(const Stored* a, const Stored* b, Sum* d, int depth) {     \
        tile_product<M, N, K, Factor, Stored, Sum, wmma::A, wmma::B>(a, b, d, depth); \
    }
TILES(wmma_f16, 16, 16, 16, half, half, float, row_major, col_major)
TILES(wmma_f16_sum, 16, 16, 16, half, half, half, col_major, row_major)
TILES(wmma_tall, 32, 8, 16, half, half, float, row_major, row_major)
TILES(wmma_wide, 8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, col_major, col_major)
TILES(wmma_tf32, 16, 16, 8, wmma::precision::tf32, float, float, row_major, col_major)
TILES(wmma_f64, 8, 8, 4, double, double, double, row_major, col_major)

__global__ void cub_sum(const float* x, float* sums) {
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ Reduce::TempStorage scratch;
    float sum = Reduce(scratch).Sum(x[blockIdx.x * 128 + threadIdx.x]);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void cub_sort_and_scan(int* x, int* sums) {
    using Sort = cub::BlockRadixSort<int, 64, 4>;
    using Scan = cub::BlockScan<int, 64>;
    __shared__ union { Sort::TempStorage sort; Scan::TempStorage scan; } scratch;
    int own[4];
    for (int i = 0; i < 4; i++) own[i] = x[4 * threadIdx.x + i];
    Sort(scratch.sort).Sort(own);
    for (int i = 0; i < 4; i++) x[4 * threadIdx.x + i] = own[i];
    __syncthreads();
    Scan(scratch.scan).InclusiveSum(own, own);
    for (int i = 0; i < 4; i++) sums[4 * threadIdx.x + i] = own[i];
}

__global__ void warps(const unsigned* x, unsigned* y) {
    unsigned t = threadIdx.x, own = x[t], *out = y + 8 * t;
    out[0] = __ballot_sync(~0u, own & 1);
    out[1] = __match_any_sync(~0u, own % 3);
    out[2] = __reduce_max_sync(~0u, own);
    out[3] = __shfl_up_sync(~0u, own, 3, 8);
    out[4] = __syncthreads_count(own & 2);
    unsigned odd = out[0];
    if (own & 1) out[5] = __reduce_add_sync(odd, own);
    else out[5] = __shfl_sync(~odd, own, __ffs(~odd) - 1);
    for (unsigned i = 0; i < own % 5; i++) out[6] += x[i];
    __syncwarp();
    out[7] = __activemask();
}

__global__ void stuck(float* y) { asm volatile("bar.sync %0, 64;" :: "r"(threadIdx.x / 32)); *y = 1; }
#endif

__global__ void atomic_sum(const float* x, float* sum) { atomicAdd(sum, x[blockIdx.x * blockDim.x + threadIdx.x]); }

// The last block to finish adds up what all have left.
__global__ void last_block(const int* x, volatile int* parts, int* total) {
    parts[blockIdx.x] = x[blockIdx.x] * 2;
    __threadfence();
    if (atomicInc(&arrivals, gridDim.x) != gridDim.x - 1) return;
    for (int i = 0; i < gridDim.x; i++) *total += parts[i];
}

__global__ void locked(int* lock, volatile int* count) {
    while (atomicCAS(lock, 0, 1)) {}
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void spaces(const float* x, float* y, Affine map) {
    __shared__ float common[32];
    float own[8];
    int t = threadIdx.x;
    for (int i = 0; i < 8; i++) own[i] = x[t] + i;
#ifdef __HIP__
    common[t] = x[31 - t];
    __syncthreads();
#else
    __pipeline_memcpy_async(common + t, x + 31 - t, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    cooperative_groups::this_thread_block().sync();
#endif
    const float* anywhere[] = {x, common, own, coefficients};
    float value = pick(anywhere[t % 4], t % 3);
    for (int i = 0; i < map.repeats; i++) value = value * map.scale + map.offset;
    switch (t % 7) {
        case 0: value += 1; break;
        case 1: value = twice(value); break;
        case 2: value += names[t & 1][0]; break;
        case 3: value = fmaxf(value, 3); break;
        case 5: value = negated(value); break;
    }
    y[t] = value;
}

__global__ void recursive(unsigned* y) { y[threadIdx.x] = fibonacci(threadIdx.x); }
__global__ void indirect(float* y) { y[threadIdx.x] = (threadIdx.x & 1 ? twice : negated)(y[threadIdx.x]); }

__global__ void naive_softmax(const float* x, float* y) {
    float power = __expf(x[threadIdx.x]), sum = power;
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    y[threadIdx.x] = __fdividef(power, sum);
}

__global__ void stray(float* y, int offset) { y[int(blockIdx.x * blockDim.x + threadIdx.x) + offset] = 1; }
__global__ void misaligned(char* y) { *(float*)(y + 2) = 1; }
__global__ void endless(volatile float* y) { while (*y == 0) {} }
__global__ void checked(const int* x) { assert(x[threadIdx.x] >= 0); }
__global__ void printing(const float* x, float* y) { printf("%f\n", *x); *y = *x; }
__global__ void unwritten(float* y) { __shared__ volatile float part[32]; y[threadIdx.x] = part[threadIdx.x]; }
}
