#include <string.h>

#include "driver.h"
#include "methods/svm/chi2.h"
#include "methods/svm/linear.h"

enum { ROWS = 50, WIDTH = 100 };
static float rows[ROWS * WIDTH], inverses[ROWS * WIDTH], squares[ROWS], rates[ROWS];
static uint8_t offsets[ROWS * WIDTH];
static int64_t starts[ROWS + 1];
static int8_t signs[ROWS];

int main(void) {
    for (int i = 0, entries = 0; i < ROWS; i++) {
        for (int f = 0; f < WIDTH; f++) {
            float value = rows[i * WIDTH + f] = driver_random() % 4 / 7.0f;
            if (value) offsets[entries] = f, inverses[entries++] = 1 / value;
            squares[i] += value * value;
        }
        starts[i + 1] = entries, rates[i] = 0.2f, signs[i] = i % 3 - 1;
    }
    for (int simd = 0; simd <= WW_AVX512; simd++) {
        if (!ww_supports(simd)) continue;
        double sums[ROWS * WW_PANEL] = {0};
        float weights[WIDTH] = {0};
        ww_harmonic(&(ww_sparse_rows){starts, offsets, inverses, 1}, ROWS, rows, ROWS, WIDTH, sums, simd);
        ww_descend(&(ww_batch){rows, squares, rates, ROWS, WIDTH}, signs, weights, simd);
        driver_report(simd, driver_checksum(driver_checksum(0, sums, sizeof sums), weights, sizeof weights));
    }
}
