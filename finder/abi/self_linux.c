/* What this library learns about its own file when it is loaded, to run that as a program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Reads the link map's table. The symbol _DYNAMIC won't do: patchelf moves the table, and overwrites
 * the old one. */
static uintptr_t dynamic_value(const struct link_map *self, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = self->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Whether the loader has added the base to an address depends on its release and the CPU. */
static uintptr_t dynamic_address(const struct link_map *self, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_value(self, tag);
    return address < self->l_addr ? address + self->l_addr : address;
}

/* The child gets an empty environment, so it must be told where this process found libc. */
static char *folders_of_needed(const struct link_map *self) {
    char list[2 * PATH_MAX] = "";
    uintptr_t strings = dynamic_address(self, DT_STRTAB);
    for (const ElfW(Dyn) *entry = self->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            add_folder_of((const char *)(strings + entry->d_un.d_val), list, sizeof list);
    return strdup(list);
}

__attribute__((constructor)) static void learn(void) {
    Dl_info info;
    void *self;
    if (!dladdr1(&loaded_file, &info, &self, RTLD_DL_LINKMAP) || !info.dli_fname)
        return;
    cpf_self.path = absolute(info.dli_fname);
    cpf_self.loader = path_at((const void *)_r_debug.r_ldbase);
    cpf_self.library_path = folders_of_needed(self);
    if (cpf_self.path && stat(cpf_self.path, &loaded_file) != 0)
        loaded_file = (struct stat){0};
}

bool cpf_self_unchanged(void) {
    struct stat now;
    return cpf_self.path && stat(cpf_self.path, &now) == 0 && now.st_dev == loaded_file.st_dev &&
           now.st_ino == loaded_file.st_ino && now.st_size == loaded_file.st_size;
}
