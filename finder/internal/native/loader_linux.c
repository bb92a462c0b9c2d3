#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "native.h"

/* A load that a thread is about to make. With it, two threads never bring in two copies of a SONAME,
 * though no lock is held across dlopen, which would deadlock against constructors. */
struct claim {
    const struct cpf_step *step;
    struct claim *next;
};

/* Guards the claims, and keeps a fork out of dl_iterate_phdr, whose lock the child would inherit. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct claim *claims;
static Dl_serinfo *loader_path;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static _Thread_local bool locked_for_fork;

/* The wait is bounded. The mutex's holder may be waiting for a third thread's dl_iterate_phdr, whose
 * callback waits for a lock of the forking thread's, such as Python's GIL. */
static void lock_for_fork(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    locked_for_fork = pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

static void unlock_in_parent(void) {
    if (locked_for_fork)
        unlock();
}

static void unlock_in_child(void) {
    claims = NULL;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* The loader fixed its path when the process started, so once is enough. */
static void learn_loader_path(void) {
    Dl_info info;
    Dl_serinfo size;
    void *self;
    if (!dladdr1(&mutex, &info, &self, RTLD_DL_LINKMAP) || dlinfo(self, RTLD_DI_SERINFOSIZE, &size))
        return;
    Dl_serinfo *path = malloc(size.dls_size > sizeof size ? size.dls_size : sizeof size);
    if (!path)
        return;
    *path = size;
    if (dlinfo(self, RTLD_DI_SERINFO, path))
        free(path);
    else
        loader_path = path;
}

__attribute__((constructor)) static void prepare(void) {
    pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
    learn_loader_path();
}

/* Reads the SONAME from memory, since the file may be gone. A library with none goes by its file name. */
static const char *name_of(const struct dl_phdr_info *object) {
    ElfW(Addr) strings = 0, soname = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_STRTAB)
                strings = entry->d_un.d_ptr;
            if (entry->d_tag == DT_SONAME)
                soname = entry->d_un.d_val;
        }
    }
    if (strings && strings < object->dlpi_addr) /* A read-only dynamic section isn't relocated. */
        strings += object->dlpi_addr;
    const char *name = strings && soname ? (const char *)(strings + soname) : object->dlpi_name;
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

static bool is_library(const struct dl_phdr_info *object) {
    return object->dlpi_name && object->dlpi_name[0] && strncmp(object->dlpi_name, "linux-", 6) != 0;
}

static int add_loaded(struct dl_phdr_info *object, size_t size, void *message) {
    (void)size;
    if (!is_library(object))
        return 0;
    char *absolute = object->dlpi_name[0] == '/' ? NULL : realpath(object->dlpi_name, NULL);
    cpf_add_pair(message, "loaded", name_of(object), absolute ? absolute : object->dlpi_name);
    free(absolute);
    return 0;
}

void cpf_snapshot(struct cpf_message *message) {
    lock();
    dl_iterate_phdr(add_loaded, message);
    unlock();
    for (unsigned i = 0; loader_path && i < loader_path->dls_cnt; i++)
        cpf_add(message, "loader-path", (loader_path->dls_serpath + i)->dls_name);
}

struct query {
    const char *name;
    char *path;
};

static int match(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct query *query = data;
    if (!is_library(object) || strcmp(name_of(object), query->name) != 0)
        return 0;
    snprintf(query->path, PATH_MAX, "%s", object->dlpi_name);
    return 1;
}

/* Unlike RTLD_NOLOAD with a bare name, this opens no file, so a FIFO on the path can't stall it. */
static bool find_loaded(const char *name, char *path) {
    return dl_iterate_phdr(match, &(struct query){name, path});
}

bool cpf_loaded_path(const char *name, char *path) {
    lock();
    bool found = find_loaded(name, path);
    unlock();
    return found;
}

static const char *file_of(const struct cpf_step *step) {
    return step->path[0] ? step->path : step->name;
}

enum holder { NOBODY, LOADER, OTHER_THREAD };

/* Says who has a step's SONAME, and from which file. If nobody has, the claim takes it. */
static enum holder stake(struct claim *claim, char *path) {
    lock();
    enum holder holder = find_loaded(claim->step->name, path) ? LOADER : NOBODY;
    for (struct claim *other = claims; other && holder == NOBODY; other = other->next) {
        if (strcmp(other->step->name, claim->step->name) == 0) {
            snprintf(path, PATH_MAX, "%s", file_of(other->step));
            holder = OTHER_THREAD;
        }
    }
    if (holder == NOBODY && !claim->step->loaded) {
        claim->next = claims;
        claims = claim;
    }
    unlock();
    return holder;
}

static void release(struct claim *claim) {
    lock();
    struct claim **link = &claims;
    while (*link && *link != claim)
        link = &(*link)->next;
    if (*link)
        *link = claim->next;
    unlock();
}

enum cpf_outcome cpf_open(const struct cpf_step *step, void **handle, char *words) {
    int flags = RTLD_NOW | RTLD_NODELETE | (step->global ? RTLD_GLOBAL : RTLD_LOCAL);
    char path[PATH_MAX];
    struct claim claim = {step, NULL};
    enum holder holder = stake(&claim, path);
    *handle = NULL;
    if (holder == NOBODY && !step->loaded) {
        *handle = dlopen(file_of(step), flags);
        const char *error = *handle ? "" : dlerror();
        snprintf(words, CPF_WORDS_SIZE, "%s", error ? error : "no reason given");
        release(&claim);
        return *handle ? CPF_OPENED : CPF_REFUSED;
    }
    if (holder == OTHER_THREAD) /* Opening its file waits for it, so that the next plan sees it. */
        (void)dlopen(path, RTLD_NOW);
    if (holder != NOBODY && (step->loaded || !step->path[0] || strcmp(path, step->path) == 0))
        *handle = dlopen(path, flags | RTLD_NOLOAD);
    (void)dlerror();
    return *handle ? CPF_REOPENED : CPF_OVERTAKEN;
}

void *cpf_symbol(void *handle, const char *name) { return dlsym(handle, name); }

void *cpf_borrow(const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)dlerror();
    return handle;
}

void cpf_give_back(void *handle) {
    dlclose(handle);
    (void)dlerror();
}
