/* Runs Go inside the caller's process, and undoes as much as can be of what that does to it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gate.h"

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
/* The process in which Go was started, or zero. Its threads don't survive into a fork. */
static _Atomic pid_t owner;

static void unlock_in_child(void) { starting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER; }

__attribute__((constructor)) static void prepare(void) {
    pthread_atfork(NULL, NULL, unlock_in_child);
    if (!cpf_go_is_deferred())
        owner = getpid();
}

static void *wait_for(void *mutex) {
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
    return NULL;
}

static bool has_threads(void) {
    enum { WANTED = 8 };
    pthread_mutex_t hold = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[WANTED];
    int made = 0;
    pthread_mutex_lock(&hold);
    while (made < WANTED && pthread_create(&threads[made], NULL, wait_for, &hold) == 0)
        made++;
    pthread_mutex_unlock(&hold);
    for (int i = 0; i < made; i++)
        pthread_join(threads[i], NULL);
    return made == WANTED;
}

static bool has_descriptors(void) {
    enum { WANTED = 4 };
    int opened = 0, fds[WANTED];
    while (opened < WANTED && (fds[opened] = eventfd(0, EFD_CLOEXEC)) >= 0)
        opened++;
    for (int i = 0; i < opened; i++)
        close(fds[i]);
    return opened == WANTED;
}

/* Go ends the process where it can't get what it needs, so try it all first. Returns what is short. */
static const char *shortage(void) {
    const size_t reserved = (size_t)2 << 30, writable = 128 << 20;
    void *space = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        return "2 GB of address space (ulimit -v)";
    const char *short_of = NULL;
    if (mprotect(space, writable, PROT_READ | PROT_WRITE) != 0)
        short_of = "128 MB of memory (ulimit -d)";
    else if (!has_threads())
        short_of = "8 threads and their stacks (ulimit -u, -s, -v and -d)";
    else if (!has_descriptors())
        short_of = "4 descriptors (ulimit -n)";
    munmap(space, reserved);
    return short_of;
}

static void start_and_tidy_up(void) {
    struct sigaction on_pipe, on_urgent;
    struct rlimit files;
    sigaction(SIGPIPE, NULL, &on_pipe);
    sigaction(SIGURG, NULL, &on_urgent);
    getrlimit(RLIMIT_NOFILE, &files);
    cpf_start_go();
    setrlimit(RLIMIT_NOFILE, &files);
    sigaction(SIGPIPE, &on_pipe, NULL);
    sigaction(SIGURG, &on_urgent, NULL);
}

static const char *ensure_running(void) {
    const char *short_of = NULL;
    pthread_mutex_lock(&starting);
    if (!owner && !(short_of = shortage())) {
        owner = getpid();
        start_and_tidy_up();
    }
    pthread_mutex_unlock(&starting);
    return short_of;
}

char *cpf_ask_inline(char *request) {
    if (owner && owner != getpid())
        return cpf_failure("the inline engine was started before this process was forked, and can't run here. "
                           "Load CUDA before forking, or start workers with \"spawn\".");
    /* Go's threads inherit this mask, and so never take a signal that the caller is waiting for. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); /* While these are blocked, Go can't turn a fault into an error. */
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const char *short_of = ensure_running();
    char *reply = short_of ? cpf_failure("the search can't be started: it needs %s.", short_of)
                           : cpf_answer_here(request);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return reply;
}
