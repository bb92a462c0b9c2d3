// Sums the positive numbers of a sequence: a kernel sets the others to zero, and cuBLAS adds.
#include <Python.h>

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>

#include <climits>
#include <memory>
#include <stdexcept>
#include <vector>

static void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(cublasGetStatusString(status));
}

__global__ void zero_negatives(double *values, int count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count && values[index] < 0)
        values[index] = 0;
}

static double sum_on_gpu(const std::vector<double> &values) {
    if (values.empty())
        return 0;
    if (values.size() > INT_MAX)
        throw std::length_error("too many numbers");
    const int count = values.size(), threads = 256;

    double *on_gpu;
    check(cudaMalloc(&on_gpu, count * sizeof(double)));
    std::unique_ptr<double, decltype(&cudaFree)> memory_owner(on_gpu, cudaFree);
    check(cudaMemcpy(on_gpu, values.data(), count * sizeof(double), cudaMemcpyHostToDevice));
    zero_negatives<<<(count - 1) / threads + 1, threads>>>(on_gpu, count);
    check(cudaGetLastError());

    cublasHandle_t cublas;
    check(cublasCreate(&cublas));
    std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_owner(cublas, cublasDestroy);
    double sum;
    check(cublasDasum(cublas, count, on_gpu, 1, &sum));
    return sum;
}

static PyObject *positive_sum(PyObject *, PyObject *numbers) {
    try {
        std::vector<double> values;
        const Py_ssize_t count = PySequence_Size(numbers);
        for (Py_ssize_t index = 0; index < count && !PyErr_Occurred(); index++) {
            if (PyObject *number = PySequence_GetItem(numbers, index)) {
                const double value = PyFloat_AsDouble(number);
                Py_DECREF(number);
                values.push_back(value);
            }
        }
        return PyErr_Occurred() ? nullptr : PyFloat_FromDouble(sum_on_gpu(values));
    } catch (const std::exception &error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
        return nullptr;
    }
}

static PyObject *cublas_major(PyObject *, PyObject *) {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    return PyLong_FromLong(major);
}

static PyObject *driver_cuda(PyObject *, PyObject *) {
    int version = 0;
    if (const CUresult status = cuDriverGetVersion(&version))
        return PyErr_Format(PyExc_RuntimeError, "the driver gives error %d", status);
    return Py_BuildValue("ii", version / 1000, version % 1000 / 10);
}

static PyMethodDef methods[] = {
    {"positive_sum", positive_sum, METH_O, "Sum the positive numbers of a sequence, on the GPU."},
    {"cublas_major", cublas_major, METH_NOARGS, "Return cuBLAS's major version. Needs no GPU."},
    {"driver_cuda", driver_cuda, METH_NOARGS, "Return the newest CUDA that the driver runs, as (13, 0)."},
    {},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", nullptr, 0, methods};

PyMODINIT_FUNC PyInit__core() { return PyModuleDef_Init(&definition); }
