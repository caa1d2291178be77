// One handle serves many threads, the library starts none unasked, and a forked child works.
#undef NDEBUG
#include <gpufloat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <filesystem>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

using Words = std::vector<uint32_t>;

static long thread_count() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

static Words map(const gpufloat_instruction *instruction, const Words &x, size_t threads) {
    Words y(x.size());
    const void *operands[] = {x.data()};
    void *results[] = {y.data()};
    assert(gpufloat_map(instruction, operands, 1, results, 1, x.size(), threads, nullptr) == GPUFLOAT_OK);
    return y;
}

int main() {
    gpufloat_instruction *resolved;
    assert(gpufloat_resolve("H100", "rcp.approx.ftz.f32", &resolved) == GPUFLOAT_OK);
    std::unique_ptr<gpufloat_instruction, decltype(&gpufloat_free)> rcp(resolved, gpufloat_free);
    Words x(1 << 20);
    std::iota(x.begin(), x.end(), 0x3f800000);

    const Words y = map(rcp.get(), x, 1);
    assert(y[0] == 0x3f800000 && map(rcp.get(), x, 0) == y && thread_count() == 1);
    assert(map(rcp.get(), x, 2) == y);

    if (fork() == 0) {
        alarm(60);
        _exit(map(rcp.get(), x, 2) == y ? 0 : 1);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);

    std::vector<std::thread> threads;
    for (size_t first = 0; first < 4; first++) {
        threads.emplace_back([&, first] {
            for (size_t i = first; i < x.size(); i += 4) {
                uint64_t result;
                assert(gpufloat_eval1(rcp.get(), x[i], &result, nullptr) == GPUFLOAT_OK);
                assert(result == y[i]);
            }
            assert(map(rcp.get(), x, 2) == y);
        });
    }
    for (auto &thread : threads) thread.join();
}
