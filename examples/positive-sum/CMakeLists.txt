cmake_minimum_required(VERSION 3.26...4.0)
project(positive_sum LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)
find_package(cudapathfinder REQUIRED)
cudapathfinder_use_toolkit(CUDA 13)

# Machine code for each generation since Turing, and PTX for the GPUs that come after the last.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 110-real 120)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

python_add_library(_core MODULE WITH_SOABI USE_SABI 3.9 src/core.cu)
target_link_libraries(_core PRIVATE CUDA::cublas CUDA::cuda_driver)
install(TARGETS _core DESTINATION positive_sum)
