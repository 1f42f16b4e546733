cdef extern from "native/simd.h":
    int ww_supports(int simd)


def supports(int simd):
    return bool(ww_supports(simd))
