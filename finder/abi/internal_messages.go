package abi

// These keys pass only between the gate and Go. docs/c-api.md has those that a caller sees.
// A key marked * may repeat.
//
// The gate appends env*, self, loaded* and loader-path* to a request, to describe the process. After the
// loader has refused a file, it sends the request again with refused*, loader-said* and kept*.
//
// Before its reply, Go may send any number of messages with the one key progress: see showProgress.
//
// A plan has ahead*, the files that its loads will bring in. The child sends such a reply back to Go, with the
// op read-ahead. The inline engine sends it with start-reading, and that one's reply with stop-reading.
//
// A reply with the key nvml, an absolute path, has the gate ask that NVML and send the request again with:
//
//	nvml-asked       1. It comes alone if NVML was missing, failed, crashed or hung
//	nvml-driver      the driver's version, such as 535.104.05
//	nvml-cuda        the newest CUDA that the driver runs, such as 12020
//	gpu-name*        such as NVIDIA A10. Each GPU has these three, in NVML's order
//	gpu-capability*  such as 8.6
//	gpu-uuid*        such as GPU-8932f937-...
//
// A value that NVML withholds is empty. A GPU that is lost or forbidden has only empty values, so that the
// later ones keep their indexes.
