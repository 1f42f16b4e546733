/* Prints a checksum of the digests of messages of many lengths,
 * on each instruction set. test_architectures.py compares the checksums. */
#include "driver.h"
#include "datasets/sha256.h"

enum { COUNT = 19, LONGEST = 200 };
static uint8_t messages[COUNT * LONGEST], digests[COUNT * 8];

int main(void) {
    for (int i = 0; i < COUNT * LONGEST; i++) messages[i] = driver_random();
    for (int simd = 0; simd <= WW_AVX512; simd++) {
        if (!ww_supports(simd)) continue;
        uint64_t sum = 0;
        for (int length = 1; length <= LONGEST; length++) {
            ww_sha256(messages, COUNT, length, digests, simd);
            sum = driver_checksum(sum, digests, sizeof digests);
        }
        driver_report(simd, sum);
    }
}
