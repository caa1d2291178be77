/* gpufloat: the very bits that a GPU's arithmetic units give. Generated from c/src. */

#ifndef GPUFLOAT_H
#define GPUFLOAT_H

#include <stddef.h>
#include <stdint.h>

/**
 * The operation has no meaningful result, or met a signalling NaN.
 */
#define GPUFLOAT_INVALID 1

/**
 * An operand was subnormal, and was not flushed. Only AMD's chips raise this.
 */
#define GPUFLOAT_DENORMAL 2

/**
 * Finite operands gave an exact infinity.
 */
#define GPUFLOAT_DIVIDE_BY_ZERO 4

/**
 * The rounded result was too large for its format.
 */
#define GPUFLOAT_OVERFLOW 8

/**
 * The result was tiny and inexact.
 */
#define GPUFLOAT_UNDERFLOW 16

/**
 * The result differs from the exact one.
 */
#define GPUFLOAT_INEXACT 32

/**
 * An integer division met a zero divisor. Only AMD's chips raise this.
 */
#define GPUFLOAT_INTEGER_DIVIDE_BY_ZERO 64

/**
 * How a call ended. After any other than `GPUFLOAT_OK`, `gpufloat_error_message` names the cause.
 * Later releases may add codes.
 */
typedef enum gpufloat_status {
  /**
   * All went well.
   */
  GPUFLOAT_OK = 0,
  /**
   * No chip, instruction or setting has this name.
   */
  GPUFLOAT_UNKNOWN_NAME = 1,
  /**
   * It exists, but not on this chip, or is not modelled.
   */
  GPUFLOAT_UNSUPPORTED = 2,
  /**
   * An argument is null, misaligned, too wide for its type, or of the wrong number.
   */
  GPUFLOAT_BAD_ARGUMENT = 3,
  /**
   * A fault of the library's own.
   */
  GPUFLOAT_INTERNAL_ERROR = 4,
} gpufloat_status;

/**
 * One instruction of one chip, ready to run. It never changes, so any number of threads may use it
 * at once.
 */
typedef struct gpufloat_instruction gpufloat_instruction;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Runs `length` cases. There is a column for each operand and each result, with elements of the
 * size that `gpufloat_operand_size` or `gpufloat_result_size` gives. `flags` is as in
 * `gpufloat_eval1`. With `threads` above 1, long columns are shared among at most so many.
 *
 * # Safety
 *
 * Each array and column must be null, or as long as is said. Results may overlap operands.
 */
enum gpufloat_status gpufloat_map(const struct gpufloat_instruction *instruction,
                                  const void *const *operands,
                                  size_t operand_count,
                                  void *const *results,
                                  size_t result_count,
                                  size_t length,
                                  size_t threads,
                                  uint32_t *flags);

/**
 * As `gpufloat_map`, for a wave or warp of at most 64 lanes. A lane whose bit in `exec` is clear
 * keeps its results, and raises nothing.
 *
 * # Safety
 *
 * As for `gpufloat_map`.
 */
enum gpufloat_status gpufloat_wave(const struct gpufloat_instruction *instruction,
                                   const void *const *operands,
                                   size_t operand_count,
                                   void *const *results,
                                   size_t result_count,
                                   size_t lanes,
                                   uint64_t exec,
                                   uint32_t *flags);

/**
 * Resolves an instruction, such as `rcp.approx.ftz.f32` on `H100`, into `*instruction`, which is
 * null after a failure. On AMD's chips it runs under the MODE of a compute kernel.
 *
 * # Safety
 *
 * Each pointer must be null or valid.
 */
enum gpufloat_status gpufloat_resolve(const char *chip,
                                      const char *name,
                                      struct gpufloat_instruction **instruction);

/**
 * As `gpufloat_resolve`, for one of AMD's instructions under these bits of the MODE register.
 *
 * # Safety
 *
 * Each pointer must be null or valid.
 */
enum gpufloat_status gpufloat_resolve_in_mode(const char *chip,
                                              const char *name,
                                              uint32_t mode,
                                              struct gpufloat_instruction **instruction);

/**
 * Frees an instruction, and the strings that were got from it. Null is ignored.
 */
void gpufloat_free(struct gpufloat_instruction *instruction);

/**
 * The name, as the vendor's assembler spells it. This and the functions after it give null or 0
 * for a null instruction, or an index past the end.
 */
const char *gpufloat_name(const struct gpufloat_instruction *instruction);

/**
 * How well the model is known to match the chip: `exhaustive`, `sampled`, `inferred`, `documented`
 * or `bounded`. With `bounded`, the real bits are unknown.
 */
const char *gpufloat_evidence(const struct gpufloat_instruction *instruction);

/**
 * What the evidence consists of, in a phrase.
 */
const char *gpufloat_basis(const struct gpufloat_instruction *instruction);

/**
 * What would surprise a reader of its results. For most instructions it is empty.
 */
const char *gpufloat_notes(const struct gpufloat_instruction *instruction);

/**
 * How many operands it has.
 */
size_t gpufloat_operand_count(const struct gpufloat_instruction *instruction);

/**
 * The type of an operand, such as `f32`, `bf16x2`, `s32` or `pred`.
 */
const char *gpufloat_operand_type(const struct gpufloat_instruction *instruction, size_t index);

/**
 * The bytes of each element in an operand's column: 1, 2, 4 or 8.
 */
size_t gpufloat_operand_size(const struct gpufloat_instruction *instruction, size_t index);

/**
 * How many results it has.
 */
size_t gpufloat_result_count(const struct gpufloat_instruction *instruction);

/**
 * The type of a result, such as `f32`, `bf16x2`, `s32` or `pred`.
 */
const char *gpufloat_result_type(const struct gpufloat_instruction *instruction, size_t index);

/**
 * The bytes of each element in a result's column: 1, 2, 4 or 8.
 */
size_t gpufloat_result_size(const struct gpufloat_instruction *instruction, size_t index);

/**
 * Runs an instruction of one operand, and writes its first result. Both are bit patterns, in the low
 * bits of a word. The flags that the chip records are added to `*flags`; if that is null, none is
 * worked out.
 *
 * # Safety
 *
 * Each pointer must be null or valid.
 */
enum gpufloat_status gpufloat_eval1(const struct gpufloat_instruction *instruction,
                                    uint64_t a,
                                    uint64_t *result,
                                    uint32_t *flags);

/**
 * As `gpufloat_eval1`, for two operands.
 *
 * # Safety
 *
 * Each pointer must be null or valid.
 */
enum gpufloat_status gpufloat_eval2(const struct gpufloat_instruction *instruction,
                                    uint64_t a,
                                    uint64_t b,
                                    uint64_t *result,
                                    uint32_t *flags);

/**
 * As `gpufloat_eval1`, for three operands.
 *
 * # Safety
 *
 * Each pointer must be null or valid.
 */
enum gpufloat_status gpufloat_eval3(const struct gpufloat_instruction *instruction,
                                    uint64_t a,
                                    uint64_t b,
                                    uint64_t c,
                                    uint64_t *result,
                                    uint32_t *flags);

/**
 * As `gpufloat_eval1`, for any number of operands and all the results.
 *
 * # Safety
 *
 * Each array must be null, or have as many words as its count says. They may overlap.
 */
enum gpufloat_status gpufloat_eval(const struct gpufloat_instruction *instruction,
                                   const uint64_t *operands,
                                   size_t operand_count,
                                   uint64_t *results,
                                   size_t result_count,
                                   uint32_t *flags);

/**
 * The cause of the last failure on this thread, or an empty string. It is good until the next one.
 */
const char *gpufloat_error_message(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUFLOAT_H */
