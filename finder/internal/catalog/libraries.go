package catalog

// Libraries lists the shared libraries.
var Libraries = []Library{
	{Name: "cuda", Stems: Stems{"libcuda", "nvcuda"}, Symbols: []string{"cu"}, Driver: true},
	{Name: "nvml", Stems: Stems{"libnvidia-ml", "nvml"}, Symbols: []string{"nvml"}, Driver: true},
	{Name: "cudart", Stems: Stems{"libcudart", "cudart64"}, Package: &cudart, Symbols: []string{"cuda", "__cuda"}},
	{
		Name: "nvrtc", Stems: Stems{"libnvrtc", "nvrtc64"}, Package: &nvrtc, Symbols: []string{"nvrtc"},
		Parts: []Stems{{"libnvrtc-builtins", "nvrtc-builtins64"}},
	},
	{
		Name: "nvvm", Stems: Stems{"libnvvm", "nvvm64"}, Package: &nvvm, Symbols: []string{"nvvm"},
		Numbers: []Number{{11, 4}, {12, 4}, {13, 4}},
	},
	{Name: "nvJitLink", Stems: Stems{"libnvJitLink", "nvJitLink"}, Package: &nvjitlink, Symbols: []string{"nvJitLink", "__nvJitLink"}},
	{Name: "cublas", Stems: Stems{"libcublas", "cublas64"}, Package: &cublas, Family: "cublas", Symbols: []string{"cublas"}},
	{Name: "cublasLt", Stems: Stems{"libcublasLt", "cublasLt64"}, Package: &cublas, Family: "cublas", Symbols: []string{"cublasLt"}, Late: []string{"nvrtc"}},
	{
		Name: "cusparse", Stems: Stems{"libcusparse", "cusparse64"}, Package: &cusparse, Symbols: []string{"cusparse"},
		Numbers: []Number{{11, 11}, {12, 12}, {13, 12}}, Late: []string{"nvJitLink"},
	},
	{
		Name: "cusolver", Stems: Stems{"libcusolver", "cusolver64"}, Package: &cusolver, Symbols: []string{"cusolver"},
		Numbers: []Number{{11, 11}, {12, 11}, {13, 12}},
	},
	{Name: "curand", Stems: Stems{"libcurand", "curand64"}, Package: &curand, Symbols: []string{"curand"}},
	{
		Name: "cufft", Stems: Stems{"libcufft", "cufft64"}, Package: &cufft, Symbols: []string{"cufft"},
		Numbers: []Number{{11, 10}, {12, 11}, {13, 12}}, Late: []string{"nvJitLink", "nvrtc"},
	},
	{
		Name: "cupti", Stems: Stems{"libcupti", "cupti64"}, Package: &cupti, Symbols: []string{"cupti"},
		Parts: []Stems{{"libnvperf_host", "nvperf_host"}},
	},
	{
		Name: "cudnn", Stems: Stems{"libcudnn", "cudnn64"}, Package: &cudnn, Symbols: []string{"cudnn"},
		Parts: []Stems{{"libcudnn_*", "cudnn_*64"}}, Late: []string{"cublasLt", "cublas", "nvrtc"},
		Judge: Stems{"libcudnn_graph", "cudnn_graph64"}, Telltale: Telltale{"libcudnn_adv", "libcublasLt.so."},
	},
	{Name: "nccl", Stems: Stems{Linux: "libnccl"}, Package: &nccl, Symbols: []string{"nccl"}, Telltale: Telltale{"libnccl", "+cuda"}},
}
