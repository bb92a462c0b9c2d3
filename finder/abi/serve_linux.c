/* The child's side. The loader runs this library as a program, and enters it at cpf_entry. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gate.h"

/* Weak, because glibc 2.17 lacks it. */
__attribute__((weak)) extern int pthread_setattr_default_np(const pthread_attr_t *attributes);

/* Go reserves far more address space than it uses. On top of that, glibc would give each thread a heap
 * of 64 MB, and a stack as large as "ulimit -s", which clusters set to gigabytes. */
static void make_room(void) {
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != space.rlim_max)
        setrlimit(RLIMIT_AS, &(struct rlimit){space.rlim_max, space.rlim_max});
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t small;
    pthread_attr_init(&small);
    if (pthread_setattr_default_np && pthread_attr_setstacksize(&small, 512 << 10) == 0)
        pthread_setattr_default_np(&small);
    pthread_attr_destroy(&small);
}

/* Blocking signals isn't enough, since Go unblocks SIGPROF and others, and dies of them. Those that were
 * sent to the caller's group before we left it are still pending, and are dropped. */
static void leave_process_group(void) {
    sigset_t all;
    sigfillset(&all);
    setpgid(0, 0);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0) {
    }
}

static void settle_in(void) {
    enum { CLOSE_RANGE = 436 }; /* Newer than the oldest glibc that we support. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    leave_process_group();
    syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0U, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    make_room();
    /* An empty line tells the caller that exec worked, however this process then ends. */
    send(STDERR_FILENO, "\n", 1, MSG_NOSIGNAL);
}

/* Sends a message and frees it. Any of Go's threads may have progress to send. */
static bool tell_caller(char *message) {
    static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&sending);
    bool sent = message && cpf_send(STDIN_FILENO, message, &(int64_t){INT64_MAX}) == 0;
    pthread_mutex_unlock(&sending);
    free(message);
    return sent;
}

static void relay_progress(const char *text) {
    struct cpf_message message = cpf_new_message();
    cpf_add(&message, "progress", text);
    tell_caller(cpf_finish(&message));
}

/* Keeps this thread, and those that it makes, on its present CPU. Sets *allowed to the CPUs that it had. */
static bool stay_on_this_cpu(cpu_set_t *allowed) {
    int cpu = sched_getcpu();
    /* A service's seccomp filter may answer sched_setaffinity by killing us. */
    if (cpu < 0 || prctl(PR_GET_SECCOMP) != 0 || sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return false;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

/* As Go starts, its threads take turns, and each turn is quicker where no other CPU has to be woken.
 * The search itself runs on this thread, which is free to move again by then. */
static void start_go_on_one_cpu(void) {
    cpu_set_t allowed;
    bool confined = stay_on_this_cpu(&allowed);
    cpf_start_go();
    if (confined)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

/* As Go starts, it reads the table of mounts and the cgroup's files, for a GOMAXPROCS that we override.
 * With no descriptor free it gives up at once. Its package syscall then raises the limit, as it always does. */
static void skip_cgroup_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1, files.rlim_max});
}

static char *ask_go(char *request) {
    enum { SLACK_NS = 5000000 };
    /* Go's monitor thread would otherwise wake every 20 microseconds, and slow the search down. */
    prctl(PR_SET_TIMERSLACK, SLACK_NS);
    cpf_relay_progress = relay_progress;
    skip_cgroup_files();
    start_go_on_one_cpu();
    return cpf_answer(request);
}

CPF_PRIVATE __attribute__((used, noreturn)) void cpf_serve(void) {
    settle_in();
    char *request;
    struct cpf_record first = {0};
    if (cpf_receive(STDIN_FILENO, &request, &(int64_t){INT64_MAX}) || !cpf_next(request, &first))
        _exit(1);
    char *reply = strcmp(first.key, "nvml") == 0 ? cpf_ask_nvml(first.value) : ask_go(request);
    char *read_ahead = reply && cpf_get(reply, "ahead", 0) ? cpf_sequel(reply, "read-ahead") : NULL;
    if (!tell_caller(reply))
        _exit(1);
    if (read_ahead)
        cpf_answer(read_ahead);
    _exit(0);
}

__asm__(".pushsection .text\n.globl cpf_entry\n.hidden cpf_entry\ncpf_entry:\n"
#if defined(__x86_64__)
        "xor %ebp, %ebp\n and $-16, %rsp\n call cpf_serve\n"
#elif defined(__aarch64__)
        "mov x29, #0\n mov x30, #0\n bl cpf_serve\n"
#endif
        ".popsection\n");
