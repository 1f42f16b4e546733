from libc.stdlib cimport getenv


cdef extern from "native/simd.h":
    int ww_supports(int simd)


def supports(int simd):
    return bool(ww_supports(simd))


def asked():
    """WORDWOOD_SIMD. `os.environ` would take a tenth of the time of predicting one row."""
    cdef const char *text = getenv("WORDWOOD_SIMD")
    return <bytes> text if text else b""
