// One block of 256 threads for each row.
__global__ void softmax(const float* x, float* y) {
    __shared__ float sums[8];
    int i = blockIdx.x * 256 + threadIdx.x;
    float power = expf(x[i]), sum = power;
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    float total = 0;
    for (int warp = 0; warp < 8; warp++) total += sums[warp];
    y[i] = power / total;
}
