description: >-
  Forces the kernels' instruction set, as the variable WORDWOOD_SIMD does. All give the same
  results, so changing it reruns nothing.
enum: [auto, avx512, avx2, neon, portable]
default: auto
