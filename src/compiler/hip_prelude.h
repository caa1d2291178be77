// What a kernel in HIP or in plain CUDA expects of its runtime's headers, for a clang that has none.
// The math is clang's own wrapping of AMD's device libraries.
#pragma once
#ifndef GPUFLOAT_HOST_HEADERS
#define __HIPCC_RTC__ 1
#endif
// What is inlined from here then counts as the user's line that called it.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#include <__clang_hip_runtime_wrapper.h>
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __grid_constant__
#define GPUFLOAT_DEVICE __device__ inline __attribute__((always_inline))
#define GPUFLOAT_BOTH __host__ GPUFLOAT_DEVICE

// Vectors.
#define GPUFLOAT_VECTORS(name, T)                                                        \
    struct name##1 { T x; };                                                             \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                   \
    struct name##3 { T x, y, z; };                                                       \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };        \
    GPUFLOAT_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
    GPUFLOAT_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
    GPUFLOAT_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GPUFLOAT_VECTORS(char, signed char) GPUFLOAT_VECTORS(uchar, unsigned char)
GPUFLOAT_VECTORS(short, short) GPUFLOAT_VECTORS(ushort, unsigned short)
GPUFLOAT_VECTORS(int, int) GPUFLOAT_VECTORS(uint, unsigned)
GPUFLOAT_VECTORS(longlong, long long) GPUFLOAT_VECTORS(ulonglong, unsigned long long)
GPUFLOAT_VECTORS(float, float) GPUFLOAT_VECTORS(double, double)
struct dim3 {
    unsigned x, y, z;
    GPUFLOAT_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// Indices.
#define GPUFLOAT_INDEX(name, function)                                                   \
    extern "C" __device__ __attribute__((const)) size_t function(unsigned);              \
    struct gpufloat_##name {                                                             \
        __declspec(property(get = along_x)) unsigned x;                                  \
        __declspec(property(get = along_y)) unsigned y;                                  \
        __declspec(property(get = along_z)) unsigned z;                                  \
        static GPUFLOAT_DEVICE unsigned along_x() { return function(0); }                \
        static GPUFLOAT_DEVICE unsigned along_y() { return function(1); }                \
        static GPUFLOAT_DEVICE unsigned along_z() { return function(2); }                \
        GPUFLOAT_DEVICE operator dim3() const { return {x, y, z}; }                      \
    };                                                                                   \
    static constexpr __device__ gpufloat_##name name{};
GPUFLOAT_INDEX(threadIdx, __ockl_get_local_id) GPUFLOAT_INDEX(blockIdx, __ockl_get_group_id)
GPUFLOAT_INDEX(blockDim, __ockl_get_local_size) GPUFLOAT_INDEX(gridDim, __ockl_get_num_groups)
static constexpr int warpSize = GPUFLOAT_WAVE;
GPUFLOAT_DEVICE unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

// Bits.
GPUFLOAT_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
GPUFLOAT_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
GPUFLOAT_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
GPUFLOAT_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
GPUFLOAT_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
GPUFLOAT_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
GPUFLOAT_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
GPUFLOAT_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
GPUFLOAT_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
GPUFLOAT_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
GPUFLOAT_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
GPUFLOAT_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
GPUFLOAT_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
GPUFLOAT_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
GPUFLOAT_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
GPUFLOAT_DEVICE int __float2int_rn(float x) { return rintf(x); }
GPUFLOAT_DEVICE int __float2int_rz(float x) { return x; }
GPUFLOAT_DEVICE int __float2int_rd(float x) { return floorf(x); }
GPUFLOAT_DEVICE int __float2int_ru(float x) { return ceilf(x); }
GPUFLOAT_DEVICE float __int2float_rn(int x) { return x; }
template <class T> GPUFLOAT_DEVICE T __ldg(const T* address) { return *address; }

// Barriers and fences.
GPUFLOAT_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
GPUFLOAT_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
GPUFLOAT_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
GPUFLOAT_DEVICE void __syncthreads() { __threadfence_block(), __builtin_amdgcn_s_barrier(), __threadfence_block(); }
GPUFLOAT_DEVICE void __syncwarp(unsigned long long = 0) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront"), __builtin_amdgcn_wave_barrier();
}
extern "C" __device__ __attribute__((convergent)) int __ockl_wgred_add_i32(int);
GPUFLOAT_DEVICE int __syncthreads_count(int holds) { return __ockl_wgred_add_i32(holds != 0); }
GPUFLOAT_DEVICE int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
GPUFLOAT_DEVICE int __syncthreads_and(int holds) { return !__syncthreads_or(!holds); }

// Waves. HIP's own functions span a whole wave.
GPUFLOAT_DEVICE unsigned long long __ballot(int holds) { return __builtin_amdgcn_ballot_w64(holds != 0); }
GPUFLOAT_DEVICE int __any(int holds) { return __ballot(holds) != 0; }
GPUFLOAT_DEVICE int __all(int holds) { return !__any(!holds); }
template <class T> GPUFLOAT_DEVICE T gpufloat_from_lane(T value, int lane) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int& word : words) word = __builtin_amdgcn_ds_bpermute(4 * lane, word);
    __builtin_memcpy(&value, words, sizeof value);
    return value;
}
#define GPUFLOAT_SHUFFLE(name, source)                                                   \
    template <class T> GPUFLOAT_DEVICE T name(T value, int by, int width = warpSize) {   \
        int own = __lane_id(), first = own & ~(width - 1), lane = source;                \
        return gpufloat_from_lane(value, lane);                                          \
    }                                                                                    \
    template <class T> GPUFLOAT_DEVICE T name##_sync(unsigned, T value, int by, int width = 32) { \
        return name(value, by, width);                                                   \
    }                                                                                    \
    template <class T> GPUFLOAT_DEVICE T name##_sync(int, T value, int by, int width = 32) { \
        return name(value, by, width);                                                   \
    }                                                                                    \
    template <class T> GPUFLOAT_DEVICE T name##_sync(unsigned long long, T value, int by, int width = warpSize) { \
        return name(value, by, width);                                                   \
    }                                                                                    \
    template <class T> GPUFLOAT_DEVICE T name##_sync(unsigned long, T value, int by, int width = warpSize) { \
        return name(value, by, width);                                                   \
    }
// With a mask of 32 bits, as CUDA has, each half of a wave of 64 lanes is a warp of its own.
GPUFLOAT_SHUFFLE(__shfl, first + (by & (width - 1)))
GPUFLOAT_SHUFFLE(__shfl_up, own - by < first ? own : own - by)
GPUFLOAT_SHUFFLE(__shfl_down, own + by >= first + width ? own : own + by)
GPUFLOAT_SHUFFLE(__shfl_xor, (own ^ by) >= first + width ? own : own ^ by)
template <class Mask> GPUFLOAT_DEVICE auto __ballot_sync(Mask mask, int holds) {
    if constexpr (sizeof mask == 8) return __ballot(holds) & mask;
    else return unsigned(__ballot(holds) >> (__lane_id() & 32) & mask);
}
template <class Mask> GPUFLOAT_DEVICE int __any_sync(Mask mask, int holds) { return __ballot_sync(mask, holds) != 0; }
template <class Mask> GPUFLOAT_DEVICE int __all_sync(Mask mask, int holds) { return !__any_sync(mask, !holds); }

// Atomics.
template <class T> struct gpufloat_same { typedef T type; };
#define GPUFLOAT_ATOMIC(name, builtin)                                                   \
    template <class T> GPUFLOAT_DEVICE T name(T* address, typename gpufloat_same<T>::type value) { \
        return builtin(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);      \
    }
GPUFLOAT_ATOMIC(atomicAdd, __hip_atomic_fetch_add) GPUFLOAT_ATOMIC(atomicSub, __hip_atomic_fetch_sub)
GPUFLOAT_ATOMIC(atomicMin, __hip_atomic_fetch_min) GPUFLOAT_ATOMIC(atomicMax, __hip_atomic_fetch_max)
GPUFLOAT_ATOMIC(atomicAnd, __hip_atomic_fetch_and) GPUFLOAT_ATOMIC(atomicOr, __hip_atomic_fetch_or)
GPUFLOAT_ATOMIC(atomicXor, __hip_atomic_fetch_xor) GPUFLOAT_ATOMIC(atomicExch, __hip_atomic_exchange)
template <class T>
GPUFLOAT_DEVICE T atomicCAS(T* address, typename gpufloat_same<T>::type wanted, typename gpufloat_same<T>::type value) {
    __hip_atomic_compare_exchange_strong(address, &wanted, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return wanted;
}
GPUFLOAT_DEVICE unsigned atomicInc(unsigned* address, unsigned limit) {
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
}
GPUFLOAT_DEVICE unsigned atomicDec(unsigned* address, unsigned limit) {
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}

// 16-bit floats. As in HIP, f16 has arithmetic of its own, and bf16 goes by way of f32.
#define GPUFLOAT_OPERATOR(T, Wide, name, sign)                                           \
    GPUFLOAT_BOTH T operator sign(T a, T b) { return T::of(Wide(a.x) sign Wide(b.x)); }  \
    GPUFLOAT_BOTH T& operator sign##=(T& a, T b) { return a = a sign b; }                \
    GPUFLOAT_BOTH T name(T a, T b) { return a sign b; }
#define GPUFLOAT_NARROW(T, Storage, Wide, word)                                          \
    struct T {                                                                           \
        Storage x;                                                                       \
        T() = default;                                                                   \
        GPUFLOAT_BOTH T(float value) : x(value) {}                                       \
        GPUFLOAT_BOTH operator float() const { return x; }                               \
        static GPUFLOAT_BOTH T of(Storage value) { return __builtin_bit_cast(T, value); } \
    };                                                                                   \
    struct alignas(4) T##2 { T x, y; };                                                  \
    GPUFLOAT_OPERATOR(T, Wide, __hadd, +) GPUFLOAT_OPERATOR(T, Wide, __hsub, -)          \
    GPUFLOAT_OPERATOR(T, Wide, __hmul, *) GPUFLOAT_OPERATOR(T, Wide, __hdiv, /)          \
    GPUFLOAT_BOTH T operator-(T a) { return T::of(-a.x); }                               \
    GPUFLOAT_BOTH T __hfma(T a, T b, T c) { return T::of(__builtin_elementwise_fma(Wide(a.x), Wide(b.x), Wide(c.x))); } \
    GPUFLOAT_BOTH T##2 __hadd2(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; }        \
    GPUFLOAT_BOTH T##2 __hsub2(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; }        \
    GPUFLOAT_BOTH T##2 __hmul2(T##2 a, T##2 b) { return {a.x * b.x, a.y * b.y}; }        \
    GPUFLOAT_BOTH T##2 __hfma2(T##2 a, T##2 b, T##2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
    GPUFLOAT_BOTH T __float2##word(float x) { return x; }                                \
    GPUFLOAT_BOTH T __float2##word##_rn(float x) { return x; }                           \
    GPUFLOAT_BOTH float __##word##2float(T x) { return x; }                              \
    GPUFLOAT_BOTH T##2 __floats2##word##2_rn(float x, float y) { return {x, y}; }        \
    GPUFLOAT_BOTH float2 __##word##22float2(T##2 pair) { return {pair.x, pair.y}; }
GPUFLOAT_NARROW(__half, _Float16, _Float16, half) GPUFLOAT_NARROW(__hip_bfloat16, __bf16, float, bfloat16)
typedef __half half;
typedef __half2 half2;
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;

// Nothing is printed.
template <class... Values> GPUFLOAT_DEVICE int printf(const char*, Values...) { return 0; }
GPUFLOAT_DEVICE void __trap() { __builtin_trap(); }

#pragma clang attribute pop

#ifdef GPUFLOAT_HOST_HEADERS
GPUFLOAT_DEVICE void __assert_fail(const char*, const char*, unsigned, const char*) { __builtin_trap(); }

// Host code is read and never compiled, so the runtime's usual calls need only be declared.
#define GPUFLOAT_RUNTIME(api)                                                            \
    enum api##Error_t { api##Success };                                                  \
    enum api##MemcpyKind { api##MemcpyHostToHost, api##MemcpyHostToDevice, api##MemcpyDeviceToHost, api##MemcpyDeviceToDevice, api##MemcpyDefault }; \
    typedef struct gpufloat_stream* api##Stream_t;                                       \
    typedef struct gpufloat_event* api##Event_t;                                         \
    const char* api##GetErrorString(api##Error_t);                                       \
    api##Error_t api##Malloc(...), api##MallocManaged(...), api##MallocHost(...), api##Free(...), api##FreeHost(...), \
        api##Memcpy(...), api##MemcpyAsync(...), api##MemcpyToSymbol(...), api##MemcpyFromSymbol(...), api##Memset(...), \
        api##SetDevice(...), api##DeviceSynchronize(...), api##DeviceReset(...), api##GetLastError(...), \
        api##PeekAtLastError(...), api##StreamCreate(...), api##StreamSynchronize(...), api##StreamDestroy(...), \
        api##EventCreate(...), api##EventRecord(...), api##EventSynchronize(...), api##EventElapsedTime(...), \
        api##EventDestroy(...);
GPUFLOAT_RUNTIME(cuda) GPUFLOAT_RUNTIME(hip)
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" int hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
#else
#define assert(holds) ((holds) ? void() : __builtin_trap())
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#endif
