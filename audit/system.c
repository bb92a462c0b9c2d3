#include "audit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

long system_call(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#endif
}

int open_file(const char *path, int flags) {
    return (int)system_call(SYS_openat, AT_FDCWD, (long)path, flags | O_CLOEXEC, 0, 0, 0);
}

void close_file(int fd) { system_call(SYS_close, fd, 0, 0, 0, 0, 0); }

/* It makes the call that the loader's own access() does, which a seccomp filter is likeliest to allow. */
bool exists(const char *path) {
#ifdef SYS_access
    return system_call(SYS_access, (long)path, F_OK, 0, 0, 0, 0) == 0;
#else
    return system_call(SYS_faccessat, AT_FDCWD, (long)path, F_OK, 0, 0, 0) == 0;
#endif
}

void *map_memory(int fd, size_t size) {
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    long address = system_call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE, flags, fd, 0);
    return address < 0 ? NULL : (void *)address;
}

void read_link(const char *path, char target[PATH_SIZE]) {
    long size = system_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target, PATH_SIZE - 1, 0, 0);
    target[size < 0 ? 0 : size] = 0;
}

const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

bool has_slash(const char *text) {
    while (*text && *text != '/')
        text++;
    return *text;
}

char *copy(char *to, const char *limit, const char *text) {
    while (*text && to + 1 < limit)
        *to++ = *text++;
    *to = 0;
    return to;
}

char **variables;

const char *variable(const char *name) {
    for (char **entry = variables; entry && *entry; entry++)
        if (after(*entry, name))
            return after(*entry, name);
    return NULL;
}
