// Package fatbin reads which GPUs a binary has code for, and judges whether that code runs on a GPU.
// docs/gpu-code.md has the rules, which follow NVIDIA's programming guide and nvcc manual.
//
// # The container
//
// NVIDIA doesn't document the format, so this is what real files show. Whatever departs from it makes the
// file unknown, and never "no code". So does a section that is past the limits in container.go.
//
// The code is in the section .nv_fatbin (in a DLL, .nv_fatb). Modules follow one another, aligned to 8, and
// in a DLL with zeros between them. Numbers are little-endian. Headers are never compressed, so no payload
// is read: cuBLASLt 12.9 takes about 6,000 small reads.
//
// A module's header, by offset:
//
//	0       u32 0xBA55ED50
//	4       u16 version, 1
//	6       u16 size of this header
//	8       u64 size of the entries that follow
//
// An entry's header:
//
//	0       u16 kind: 1 PTX, 2 machine code, 256 a group
//	4       u32 size of this header, 64 or more
//	8       u64 size of the payload that follows
//	24, 26  u16 minor and u16 major of the ISA version, for PTX
//	28      u32 architecture, such as 86 or 120
//	40      u64 flags: 0x2 is -G, 0x8000 is zstd, 0x100000 is the suffix "a", 0x200000 is "f"
//	56      u64 size of the payload before compression, or 0
//
// nvcc --concat writes a group, whose members share one payload. From offset 72, its header holds a 64-byte
// entry header for each member.
//
// With -rdc=true, a device link joins the sources into one module, which has no PTX. Its inputs stay in the
// section __nv_relfatbin, and the driver links them again if every one serves the GPU. Among several modules
// the headers don't say which was linked, so there the inputs are ignored. They are counted among the targets
// only if there is no .nv_fatbin.
//
// # Where the facts come from
//
// catalog.Releases follows NVIDIA's PTX manual up to CUDA 13.4. That driver 620 is CUDA 13.5 comes from users'
// nvidia-smi output. The ISA that a release writes was checked with NVRTC 11.8, 12.4, 12.9, and 13.0 to 13.5.
// cuFFT keeps its code outside these sections: 12.9 shows only a stub, and 13.5 nothing.
package fatbin
