/* Computes SHA-256, as FIPS 180-4 defines it, of many messages of one length. Each lane of a vector
 * works on a message of its own.
 *
 * Python's hashlib keeps the interpreter's lock for any message under 2,048 bytes, so threads cannot
 * share the hashing of a million short rows with it. */
#ifndef WW_SHA256_H
#define WW_SHA256_H

#include <math.h>
#include <string.h>

#include "native/simd.h"

#define WW_BLOCK_BYTES 64
#define WW_ROUNDS 64

/* These are the first 32 bits after the point of the roots of the first primes. */
typedef struct {
    uint32_t initial_state[8];   /* of square roots */
    uint32_t by_round[WW_ROUNDS]; /* of cube roots */
} ww_sha256_constants;

WW_INLINE uint32_t ww_fraction_bits(double root) { return (root - floor(root)) * 0x1p32; }

static inline ww_sha256_constants ww_sha256_make_constants(void) {
    ww_sha256_constants constants;
    for (int number = 2, n_primes = 0; n_primes < WW_ROUNDS; number++) {
        int divisor = 2;
        while (divisor * divisor <= number && number % divisor) divisor++;
        if (divisor * divisor <= number) continue;
        if (n_primes < 8) constants.initial_state[n_primes] = ww_fraction_bits(sqrt(number));
        constants.by_round[n_primes++] = ww_fraction_bits(cbrt(number));
    }
    return constants;
}

/* Writes the end of a message into `blocks`: what is left after its whole blocks, a 1 bit, zeros, and
 * its length in bits. Returns how many blocks that fills. */
WW_INLINE int ww_sha256_pad(const uint8_t *message, int64_t length, uint8_t blocks[2 * WW_BLOCK_BYTES]) {
    const int rest = length % WW_BLOCK_BYTES, n_blocks = rest + 9 > WW_BLOCK_BYTES ? 2 : 1;
    const uint64_t big_endian_bits = __builtin_bswap64(8 * length);
    memset(blocks, 0, 2 * WW_BLOCK_BYTES);
    memcpy(blocks, message + length - rest, rest);
    blocks[rest] = 0x80;
    memcpy(blocks + n_blocks * WW_BLOCK_BYTES - 8, &big_endian_bits, 8);
    return n_blocks;
}

#define LANES 4
#include "datasets/sha256_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "datasets/sha256_lanes.h"
#define LANES 16
#include "datasets/sha256_lanes.h"
#endif

/* Writes the first eight bytes of the digest of each of `count` messages, which lie end to end. */
static inline void ww_sha256(const uint8_t *messages, int64_t count, int64_t length, uint8_t *digests, int simd) {
    const ww_sha256_constants constants = ww_sha256_make_constants();
    WW_DISPATCH(simd, ww_sha256)(&constants, messages, count, length, digests);
}

#endif
