/* One call for each pair of f32 operands, as a C program makes it. */
#include <gpufloat.h>
#include <stdlib.h>

void eval_each_from_c(const gpufloat_instruction *instruction, const uint32_t *a, const uint32_t *b,
                      uint32_t *results, size_t length) {
    for (size_t i = 0; i < length; i++) {
        uint64_t result;
        if (gpufloat_eval2(instruction, a[i], b[i], &result, NULL) != GPUFLOAT_OK) abort();
        results[i] = (uint32_t)result;
    }
}
