/* What it takes to run this library as a program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gate.h"

struct cpf_self cpf_self;
static struct stat loaded_file;

static char *absolute(const char *path) { return path[0] == '/' ? strdup(path) : realpath(path, NULL); }

static char *path_at(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? absolute(info.dli_fname) : NULL;
}

static void add_folder_of(const char *name, char *list, size_t size) {
    char loaded[PATH_MAX];
    char *path = cpf_loaded_path(name, loaded) ? absolute(loaded) : NULL;
    if (!path)
        return;
    strrchr(path, '/')[1] = 0;
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? ":" : "", path);
    free(path);
}

/* The child gets an empty environment, so it must be told where this process found libc. */
static char *folders_of_needed(void) {
    char list[2 * PATH_MAX] = "";
    Dl_info info;
    if (!dladdr(&loaded_file, &info))
        return NULL;
    ElfW(Addr) base = (ElfW(Addr))info.dli_fbase, strings = 0;
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            add_folder_of((const char *)(strings + entry->d_un.d_val), list, sizeof list);
    return strdup(list);
}

__attribute__((constructor)) static void learn(void) {
    cpf_self.path = path_at(&loaded_file);
    cpf_self.loader = path_at((const void *)_r_debug.r_ldbase);
    cpf_self.library_path = folders_of_needed();
    if (cpf_self.path && stat(cpf_self.path, &loaded_file) != 0)
        loaded_file = (struct stat){0};
}

bool cpf_self_unchanged(void) {
    struct stat now;
    return cpf_self.path && stat(cpf_self.path, &now) == 0 && now.st_dev == loaded_file.st_dev &&
           now.st_ino == loaded_file.st_ino && now.st_size == loaded_file.st_size;
}
