"""Preload the real cuBLAS and ask it for its version, which needs no GPU."""

import ctypes

import cudapathfinder

(cublas,) = cudapathfinder.preload("cublas")


def version_part(index: int) -> int:
    value = ctypes.c_int()
    status = cublas.cdll.cublasGetProperty(index, ctypes.byref(value))
    if status:
        raise SystemExit(f"cublasGetProperty failed with status {status}")
    return value.value


print("Loaded", cublas.path)
print("cuBLAS reports version", ".".join(str(version_part(index)) for index in range(3)))
