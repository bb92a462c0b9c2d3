"""Code for `process.run` that puts NVIDIA's real libraries to work, with no GPU."""

# Put it in front of the code that uses it.
HELPERS = r'''
def version_of(function):
    """The major, minor and patch that a function like cublasGetProperty reports."""
    parts = [ctypes.c_int() for _ in range(3)]
    for index, part in enumerate(parts):
        assert function(index, ctypes.byref(part)) == 0
    return ".".join(str(part.value) for part in parts)

def compile_kernel(nvrtc, source, *options, output="PTX"):
    """The PTX or the CUBIN that NVRTC makes of a kernel."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    text = source.encode()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), text, b"kernel.cu", 0, None, None) == 0
    array = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    status = nvrtc.nvrtcCompileProgram(program, len(options), array)
    assert status == 0, f"nvrtcCompileProgram returned {status}"
    assert getattr(nvrtc, f"nvrtcGet{output}Size")(program, ctypes.byref(size)) == 0
    data = ctypes.create_string_buffer(size.value)
    assert getattr(nvrtc, f"nvrtcGet{output}")(program, data) == 0
    return data.raw

KERNEL = 'extern "C" __global__ void square(float *x) { x[threadIdx.x] *= x[threadIdx.x]; }'
'''


def release(pins, word):
    """Return the first three numbers of a pinned package's version."""
    (pin,) = (pin for pin in pins if word in pin)
    return ".".join(pin.partition("==")[2].split(".")[:3])
