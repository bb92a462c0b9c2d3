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
/* The process in which Go was started. Its threads don't survive into a fork. */
static pid_t owner;
static bool running;

__attribute__((constructor)) static void note_plain_build(void) {
    if ((running = !cpf_go_is_deferred()))
        owner = getpid();
}

static void *wait_for(void *mutex) {
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
    return NULL;
}

/* Go ends the process where it can't get what it needs, so try each thing first. Returns what is short. */
static const char *shortage(void) {
    enum { THREADS = 8, DESCRIPTORS = 4 };
    const size_t address_space = (size_t)2 << 30;
    void *space = mmap(NULL, address_space, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        return "address space (ulimit -v)";
    munmap(space, address_space);

    pthread_mutex_t hold = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[THREADS];
    int made = 0, opened = 0, fds[DESCRIPTORS];
    pthread_mutex_lock(&hold);
    while (made < THREADS && pthread_create(&threads[made], NULL, wait_for, &hold) == 0)
        made++;
    pthread_mutex_unlock(&hold);
    for (int i = 0; i < made; i++)
        pthread_join(threads[i], NULL);

    while (opened < DESCRIPTORS && (fds[opened] = eventfd(0, EFD_CLOEXEC)) >= 0)
        opened++;
    for (int i = 0; i < opened; i++)
        close(fds[i]);
    return made < THREADS ? "threads (ulimit -u)" : opened < DESCRIPTORS ? "descriptors (ulimit -n)" : NULL;
}

static void start_and_tidy_up(void) {
    struct sigaction on_pipe, on_urgent;
    struct rlimit files;
    sigaction(SIGPIPE, NULL, &on_pipe);
    sigaction(SIGURG, NULL, &on_urgent);
    getrlimit(RLIMIT_NOFILE, &files);
    cpf_start_go();
    static char empty_request[CPF_HEADER_SIZE];
    free(cpf_answer(empty_request)); /* It returns only once the runtime has started. */
    setrlimit(RLIMIT_NOFILE, &files);
    sigaction(SIGPIPE, &on_pipe, NULL);
    sigaction(SIGURG, &on_urgent, NULL);
}

static const char *ensure_running(void) {
    const char *short_of = NULL;
    pthread_mutex_lock(&starting);
    if (!running && !(short_of = shortage())) {
        start_and_tidy_up();
        running = true;
    }
    pthread_mutex_unlock(&starting);
    return short_of;
}

char *cpf_ask_inline(char *request) {
    /* This comes before any lock, which a forked process may have inherited while held. */
    pid_t expected = 0, self = getpid();
    if (!__atomic_compare_exchange_n(&owner, &expected, self, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) &&
        expected != self)
        return cpf_failure("the inline engine was started before this process was forked, and can't run here. "
                           "Load CUDA before forking, or start workers with \"spawn\".");
    /* Go's threads inherit this mask, and so never take a signal that the caller is waiting for. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const char *short_of = ensure_running();
    char *reply = short_of ? cpf_failure("the search can't be started: too little is left of %s.", short_of)
                           : cpf_answer(request);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return reply;
}
