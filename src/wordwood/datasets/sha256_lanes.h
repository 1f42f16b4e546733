/* The body of sha256.h, which includes it once for each width of vectors. */
#include "native/lanes.h"

#define words NAME(ww_sha256_words)
typedef uint32_t words __attribute__((vector_size(4 * LANES)));

#define ROTATED(x, bits) ((x) >> (bits) | (x) << (32 - (bits)))

/* Mixes one block of each lane's message into the state. The letters are those of the standard. */
TARGET static void NAME(ww_sha256_mix)(const ww_sha256_constants *constants, const uint8_t *const *blocks,
                                       words *restrict state) {
    words schedule[WW_ROUNDS];
    for (int t = 0; t < 16; t++) {
        words little;
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            uint32_t word;
            memcpy(&word, blocks[lane] + 4 * t, 4);
            little[lane] = word;
        }
        schedule[t] = (ROTATED(little, 8) & 0xFF00FF00u) | (ROTATED(little, 24) & 0x00FF00FFu);
    }
    for (int t = 16; t < WW_ROUNDS; t++) {
        const words early = schedule[t - 15], late = schedule[t - 2];
        schedule[t] = schedule[t - 16] + schedule[t - 7] + (ROTATED(early, 7) ^ ROTATED(early, 18) ^ early >> 3) +
                      (ROTATED(late, 17) ^ ROTATED(late, 19) ^ late >> 10);
    }
    words a = state[0], b = state[1], c = state[2], d = state[3];
    words e = state[4], f = state[5], g = state[6], h = state[7];
#pragma GCC unroll 8
    for (int t = 0; t < WW_ROUNDS; t++) {
        const words choice = g ^ (e & (f ^ g)), majority = b ^ ((a ^ b) & (b ^ c));
        const words first = h + constants->by_round[t] + schedule[t] + choice + (ROTATED(e, 6) ^ ROTATED(e, 11) ^ ROTATED(e, 25));
        const words second = majority + (ROTATED(a, 2) ^ ROTATED(a, 13) ^ ROTATED(a, 22));
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

TARGET static void NAME(ww_sha256)(const ww_sha256_constants *constants, const uint8_t *messages, int64_t count,
                                   int64_t length, uint8_t *digests) {
    for (int64_t first = 0; first < count; first += LANES) {
        const uint8_t *starts[LANES], *blocks[LANES];
        uint8_t ends[LANES][2 * WW_BLOCK_BYTES];
        int n_end_blocks = 0;
        for (int lane = 0; lane < LANES; lane++) {
            starts[lane] = messages + (first + lane < count ? first + lane : first) * length; /* spare lanes repeat */
            n_end_blocks = ww_sha256_pad(starts[lane], length, ends[lane]);
        }
        words state[8];
        for (int i = 0; i < 8; i++) state[i] = (words){0} + constants->initial_state[i];
        for (int64_t at = 0; at + WW_BLOCK_BYTES <= length; at += WW_BLOCK_BYTES) {
            for (int lane = 0; lane < LANES; lane++) blocks[lane] = starts[lane] + at;
            NAME(ww_sha256_mix)(constants, blocks, state);
        }
        for (int block = 0; block < n_end_blocks; block++) {
            for (int lane = 0; lane < LANES; lane++) blocks[lane] = ends[lane] + block * WW_BLOCK_BYTES;
            NAME(ww_sha256_mix)(constants, blocks, state);
        }
        for (int lane = 0; lane < LANES && first + lane < count; lane++) {
            const uint32_t big_endian[2] = {__builtin_bswap32(state[0][lane]), __builtin_bswap32(state[1][lane])};
            memcpy(digests + 8 * (first + lane), big_endian, 8);
        }
    }
}

#undef ROTATED
#undef words
#undef LANES
