/* Usage: old_glibc LIBRARY NAME. Prints the running glibc's version and the path of NAME. */
#include <cudapathfinder.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", argc == 3 ? dlerror() : "usage: old_glibc LIBRARY NAME");
        return 2;
    }
    __typeof__(&cudapathfinder_find_library) find = dlsym(library, "cudapathfinder_find_library");
    char *error;
    char *path = find(argv[2], &error);
    printf("glibc %s %s\n", gnu_get_libc_version(), path ? path : error);
    return !path;
}
