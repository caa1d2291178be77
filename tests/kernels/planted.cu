// In each kernel, two chips or two builds part on the line that is marked with its name. All else is alike.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float before(float x) { return sqrtf(x * x) / 3; }
__device__ float after(float x) { return x / 0.7f; }

extern "C" {
__global__ void fusion(const float* x, float* y) {
    float a = before(x[INDEX]), b = before(x[INDEX + 1]);
    float sum = a * b - x[INDEX + 2];  // fusion
    y[INDEX] = after(sum);
}

__global__ void approximation(const float* x, float* y) {
    float a = before(x[INDEX]);
    float power = exp2f(a);  // approximation
    y[INDEX] = after(power);
}

__global__ void division(const float* x, float* y) {
    float a = x[INDEX] + 3, b = x[INDEX + 1] + 5;
    float quotient = a / b;  // division
    y[INDEX] = quotient * 0.7f;
}

__global__ void flushing(const float* x, float* y) {
    float small = x[INDEX] * 1e-20f;
    float tiny = small * 1e-20f;  // flushing
    y[INDEX] = tiny * 1e30f;
}

__global__ void order(const float* x, float* y) {
    float sum = before(x[INDEX]) + 1;
#ifdef __HIP__
    for (int step = 1; step < 32; step *= 2) sum += __shfl_xor_sync(~0u, sum, step);  // order
#else
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);  // order
#endif
    y[INDEX] = after(sum);
}

__global__ void algorithm(const float* x, float* y) {
    float a = before(x[INDEX]);
    float angle = atanf(a);  // algorithm
    y[INDEX] = after(angle);
}

__global__ void special(const float* x, float* y) {
    float huge = before(x[INDEX]) / 0;
    y[INDEX] = huge - huge;  // special
}

__global__ void rounding(const float* x, float* y) {
    float a = fabsf(x[INDEX]) * 2;
    y[INDEX] = a + 0.1f;  // rounding
}
}
