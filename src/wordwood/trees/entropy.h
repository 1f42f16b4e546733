/* x·log2(x), from which every entropy is made: a set of class weights w with total W has
 * W·E = f(W) − Σ f(w). Our own logarithm gives the same bits on every machine, and vectorises. */
#ifndef WW_ENTROPY_H
#define WW_ENTROPY_H

#include <string.h>

#include "native/simd.h"

WW_INLINE double ww_xlog2x(double x) {
    /* x = m·2^e with m in [√½, √2), and ln m = 2·atanh((m − 1)/(m + 1)). */
    uint64_t bits, exponent_bits;
    double m, e;
    memcpy(&bits, &x, 8);
    bits += 0x3FF0000000000000ULL - 0x3FE6A09E667F3BCDULL;
    exponent_bits = (bits >> 52) | 0x4330000000000000ULL;
    bits = (bits & 0x000FFFFFFFFFFFFFULL) + 0x3FE6A09E667F3BCDULL;
    memcpy(&m, &bits, 8);
    memcpy(&e, &exponent_bits, 8);
    e -= 0x1p52 + 1023;
    double z = (m - 1) / (m + 1), q = z * z, series = 1.0 / 17;
#pragma GCC unroll 8
    for (int odd = 15; odd > 0; odd -= 2) series = series * q + 1.0 / odd;
    return x > 0 ? x * (e + 2.8853900817779268 * z * series) : 0;
}

#endif
