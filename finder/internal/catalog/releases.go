package catalog

// The tables here say which releases hold which files. Their versions are PEP 440 ranges that conda
// reads too. The program in check/ compares all that follows from them with the real packages.

// never is a range that no release is in.
const never = "<0"

// published says which releases a package has. The first row that fits counts. A package of the
// toolkit needs no row where its version begins with the CUDA major, or with its libraries' Numbers.
var published = []struct {
	pkg      *Package
	where    scope
	versions string
}{
	{&cudla, onX64 | onWindows, never},
	{&cufile, everywhere, "==1.*"},
	{&curand, everywhere, "==10.*"},
	{&cupti, pip | cuda11 | linuxArm, "==11.8.*"},
	{&cupti, pip | cuda11, ">=11.7,<11.9"},
	{&nvrtc, pip | cuda11 | linuxArm, "==11.8.*"},
	{&nvrtc, pip | cuda11, ">=11.7,<11.9"},
	{&nvrtc, pip | cuda12 | linuxArm, ">=12.3,<12.10"},
	{&nvrtc, cuda12, ">=12,<12.10"},
	{&nvrtc, pip | cuda13 | windowsArm, ">=13.4,<14"},
	{&cuptiStatic, conda | onArm, never},
	{&nvprof, cuda13, never},
	{&nvprof, onArm, never},
	{&tileiras, cuda11 | cuda12, never},

	{&cudnn, pip | cuda11 | linuxArm, never},
	{&cudnn, cuda13, "==9.*"},
	{&cudnn, pip | linuxArm, "==9.*"},
	{&cudnn, everywhere, ">=8,<10"},
	{&tensorrt, onArm, never},
	{&tensorrt, cuda11, "==10.*"},
	{&tensorrt, everywhere, ">=10,<12"},
	{&nccl, pip | cuda11 | linuxArm, never},
	{&nccl, everywhere, "==2.*"},
	{&nvshmem, cuda11 | linuxArm, never},
	{&nvshmem, everywhere, "==3.*"},
	{&cublasmp, everywhere, "==0.*"},
	{&cusolvermp, everywhere, "==0.*"},
	{&cusparselt, everywhere, "==0.*"},
	{&cutensor, cuda13, "==2.*"},
	{&cutensor, cuda11, ">=1,<2.3"},
	{&cutensor, everywhere, ">=1,<3"},
	{&cudss, everywhere, "<2"},
	{&mathdx, everywhere, "==0.*"},
	{&nvcomp, conda | cuda12, ">=4,<7"},
	{&nvcomp, everywhere, ">=5,<7"},
	{&nvjpeg2k, everywhere, "==0.*"},
	{&nvtiff, everywhere, "==0.*"},
	{&nvplFFT, linuxArm, "==0.*"},
	{&nvplFFT, everywhere, never},

	{&custatevec, everywhere, "==1.*"},
	{&cutensornet, cuda11 | linuxX64, ">=1,<3"},
	{&cutensornet, everywhere, "==2.*"},
	{&cudensitymat, everywhere, "==0.*"},
	{&cupauliprop, everywhere, "==0.*"},
	{&custabilizer, everywhere, "==0.*"},
}

// holders says which releases hold a file that only some do. A file goes by its name on Linux, and
// a library or a part by its stem. Every row that fits counts.
var holders = []struct {
	file     string
	where    scope
	versions string
}{
	{"libnvToolsExt", onWindows, never},
	{"libnvToolsExt", cuda12 | cuda13, "<12.9"},
	{"libnvtx3interop", cuda11 | cuda12, ">=12.9"},
	{"libcudnn_engines_tensor_ir", everywhere, ">=9.21"},
	{"libcudnn_ext", everywhere, ">=9.22"},
	{"libcudnn_engines_tensor_ir", cuda11, never},
	{"libcudnn_ext", cuda11, never},
	{"libcutensorMp", everywhere, ">=2.4"},
	{"libmathdx", pip | cuda12 | onWindows, ">=0.2.1"},
	{"cuda/std/version", pip | cuda12, ">=12.5"},
	{"compute-sanitizer", pip | cuda12, ">=12.9.79"},
	{"nsight-compute", conda, never},
	{"libcufft_static_nocallback.a", cuda13, never},
	{"libcudadevrt.a", pip | cuda12, ">=12.9"},
	{"libcudart_static.a", pip | cuda12, ">=12.9"},
	{"libculibos.a", pip | cuda12, ">=12.9"},
	{"libnccl_device.bc", cuda11, never},
	{"libnccl_device.bc", cuda12, ">=2.29.7"},
	{"libnccl_device.bc", cuda13, ">=2.30"},
	{"libnvshmem_device.a", cuda11 | cuda12, ">=3.2"},
	// Releases 3.7 and 3.8 have a bitcode file for each GPU instead.
	{"libnvshmem_device.bc", cuda11 | cuda12, ">=3.2"},
	{"libnvshmem_device.bc", cuda12 | cuda13, "!=3.7.*,!=3.8.*"},
}

// irregular lists the file names whose number is not the major of their package's version. Where a
// stem has a row, only its rows' names exist.
var irregular = []struct {
	name     string
	where    scope
	versions string
}{
	{"libcudart.so.11.0", cuda11, ""},
	{"cudart64_110.dll", cuda11, ""},
	{"libnvrtc.so.11.2", cuda11, ""},
	{"nvrtc64_112_0.dll", cuda11, ""},
	{"nvrtc64_120_0.dll", cuda12, ""},
	{"nvrtc64_130_0.dll", cuda13, ""},
	{"nvJitLink_120_0.dll", cuda12, ""},
	{"nvJitLink_130_0.dll", cuda13, ""},
	{"nvfatbin_120_0.dll", cuda12, ""},
	{"nvfatbin_130_0.dll", cuda13, ""},
	{"libnvvm.so.4", everywhere, ""},
	{"libnvvm.so", cuda11 | cuda12, ""},
	{"nvvm64_40_0.dll", everywhere, ""},
	{"libcufile.so.0", everywhere, ""},
	{"libcudla.so.1", everywhere, ""},
	{"libnvToolsExt.so.1", everywhere, ""},
	{"libnvtx3interop.so.1", everywhere, ""},
	{"libnvperf_host.so", everywhere, ""},
	{"nvperf_host.dll", everywhere, ""},
	// Before 13.5, each patch release has a name of its own, such as cupti64_2025.2.1.dll.
	{"cupti64_13.dll", everywhere, ">=13.5"},
	{"cutensor.dll", everywhere, ""},
	{"cutensorMg.dll", everywhere, ""},
	{"cusparseLt.dll", everywhere, "<0.10"},
	{"cusparseLt_13.dll", cuda13, ">=0.10"},
}
