/* Every call of the header, used rightly and wrongly. */
#include <assert.h>
#include <fenv.h>
#include <gpufloat.h>
#include <string.h>

#define FAILS(call, status, cause) \
    assert((call) == (status) && strstr(gpufloat_error_message(), cause))

static gpufloat_instruction *resolve(const char *chip, const char *name) {
    gpufloat_instruction *instruction;
    assert(gpufloat_resolve(chip, name, &instruction) == GPUFLOAT_OK);
    return instruction;
}

static void one_case(void) {
    gpufloat_instruction *divide = resolve("H100", "div.full.f32");
    uint64_t words[2] = {0x40960000, 0x3f700000}; /* 4.6875 / 0.9375 is not quite 5. */
    assert(gpufloat_eval(divide, words, 2, words, 1, NULL) == GPUFLOAT_OK);
    assert(words[0] == 0x40a00001);
    uint32_t flags = GPUFLOAT_INVALID;
    assert(gpufloat_eval2(divide, 0x3f800000, 0, words, &flags) == GPUFLOAT_OK);
    assert(words[0] == 0x7f800000 && flags == (GPUFLOAT_INVALID | GPUFLOAT_DIVIDE_BY_ZERO));
    FAILS(gpufloat_eval1(divide, 0, words, NULL), GPUFLOAT_BAD_ARGUMENT, "takes 2 operands");
    FAILS(gpufloat_eval2(divide, 0, 0, NULL, NULL), GPUFLOAT_BAD_ARGUMENT, "null");
    FAILS(gpufloat_eval2(NULL, 0, 0, words, &flags), GPUFLOAT_BAD_ARGUMENT, "null");
    assert(!strcmp(gpufloat_name(divide), "div.full.f32"));
    assert(!strcmp(gpufloat_evidence(divide), "sampled") && strstr(gpufloat_basis(divide), "H200"));
    assert(!strcmp(gpufloat_notes(divide), ""));
    gpufloat_free(divide);
}

static void several_results(void) {
    gpufloat_instruction *scale = resolve("gfx942", "v_div_scale_f32");
    uint64_t operands[3] = {0x00800000, 0x00800000, 0x3f800000}, results[2];
    assert(gpufloat_operand_count(scale) == 3 && gpufloat_result_count(scale) == 2);
    assert(!strcmp(gpufloat_operand_type(scale, 0), "f32") && gpufloat_operand_size(scale, 0) == 4);
    assert(!strcmp(gpufloat_result_type(scale, 1), "pred") && gpufloat_result_size(scale, 1) == 1);
    assert(!gpufloat_result_type(scale, 2) && !gpufloat_operand_size(scale, 3));
    assert(gpufloat_eval(scale, operands, 3, results, 2, NULL) == GPUFLOAT_OK);
    assert(results[0] == 0x20800000 && results[1] == 1);
    assert(gpufloat_eval3(scale, 0x00800000, 0x00800000, 0x3f800000, &results[1], NULL) == GPUFLOAT_OK);
    assert(results[1] == results[0]);

    float column[1] = {1};
    const void *sources[3] = {column, column, column};
    void *twice[2] = {column, column};
    FAILS(gpufloat_map(scale, sources, 3, twice, 2, 1, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "overlap");
    gpufloat_free(scale);
}

static void a_wave_in_place_under_a_mode(void) {
    gpufloat_instruction *add;
    /* Rounding up, with flags recorded, whatever the host does. */
    assert(gpufloat_resolve_in_mode("gfx1100", "v_add_f32", 0x2f1, &add) == GPUFLOAT_OK);
    float v0[64], v1[64];
    for (int lane = 0; lane < 64; lane++) {
        v0[lane] = 1;
        v1[lane] = lane == 5 ? 1e-30f : 1;
    }
    const void *sources[2] = {v0, v1};
    void *destinations[1] = {v0};
    uint32_t flags = 0;
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    assert(gpufloat_wave(add, sources, 2, destinations, 1, 64, ~(1ull << 5), &flags) == GPUFLOAT_OK);
    assert(v0[4] == 2 && v0[5] == 1 && v0[63] == 2 && flags == 0);
    assert(gpufloat_wave(add, sources, 2, destinations, 1, 32, 1 << 5, &flags) == GPUFLOAT_OK);
    assert(v0[4] == 2 && v0[5] == 0x1.000002p0f && flags == GPUFLOAT_INEXACT);
    assert(gpufloat_map(add, sources, 2, destinations, 1, 64, 1, NULL) == GPUFLOAT_OK);
    assert(v0[4] == 3 && v0[5] == 0x1.000004p0f);
    assert(fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_TONEAREST);
    gpufloat_free(add);
}

static void bad_input(void) {
    gpufloat_instruction *negate = resolve("ieee", "neg.f16"), *none = negate;
    FAILS(gpufloat_resolve("H1000", "neg.f16", &none), GPUFLOAT_UNKNOWN_NAME, "H1000");
    assert(!none && !gpufloat_name(none));
    FAILS(gpufloat_resolve("H100", "neg.\xff", &none), GPUFLOAT_UNKNOWN_NAME, "neg.");
    FAILS(gpufloat_resolve_in_mode("H100", "neg.f16", 0, &none), GPUFLOAT_UNSUPPORTED, "MODE");
    FAILS(gpufloat_resolve(NULL, "neg.f16", &none), GPUFLOAT_BAD_ARGUMENT, "null");
    FAILS(gpufloat_resolve("H100", "neg.f16", NULL), GPUFLOAT_BAD_ARGUMENT, "null");

    uint64_t wide = 0x10000, result = 7;
    FAILS(gpufloat_eval(negate, &wide, 1, &result, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "0x10000");
    FAILS(gpufloat_eval(negate, &wide, 2, &result, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "not 2 and 1");
    FAILS(gpufloat_eval(negate, NULL, 1, &result, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "null");
    FAILS(gpufloat_eval(NULL, &wide, 1, &result, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "null");
    assert(result == 7);

    uint16_t x[66] = {0}, y[66];
    const void *sources[1] = {x}, *odd[1] = {(char *)x + 1}, *missing[1] = {NULL};
    void *destinations[1] = {y};
    FAILS(gpufloat_wave(negate, sources, 1, destinations, 1, 65, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "64");
    FAILS(gpufloat_map(negate, odd, 1, destinations, 1, 1, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "aligned");
    FAILS(gpufloat_map(negate, missing, 1, destinations, 1, 1, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "null");
    FAILS(gpufloat_map(negate, sources, 1, destinations, 1, -1, 1, NULL), GPUFLOAT_BAD_ARGUMENT, "length");
    assert(gpufloat_map(negate, missing, 1, destinations, 1, 0, 1, NULL) == GPUFLOAT_OK);
    gpufloat_free(negate);
    gpufloat_free(NULL);
}

int main(void) {
    one_case();
    several_results();
    a_wave_in_place_under_a_mode();
    bad_input();
    return 0;
}
