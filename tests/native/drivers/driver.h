/* Fixed pseudo-random input and a checksum of output, for the drivers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t driver_state = 1;

static inline uint32_t driver_random(void) {
    driver_state = driver_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(driver_state >> 32);
}

static inline uint64_t driver_checksum(uint64_t sum, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) sum = (sum + ((const uint8_t *)data)[i] + 1) * 1099511628211ULL;
    return sum;
}

static inline void driver_report(int simd, uint64_t sum) {
    printf("%d %016llx\n", simd, (unsigned long long)sum);
}
