/* The child's side. The loader runs this library as a program, and enters it at cpf_entry. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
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

static void settle_in(void) {
    enum { SLACK_NS = 5000000 };
    enum { CLOSE_RANGE = 436 }; /* Newer than the oldest glibc that we support. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0U, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    make_room();
    /* Go's monitor thread would otherwise wake every 20 microseconds, and slow the search down. */
    prctl(PR_SET_TIMERSLACK, SLACK_NS);
    /* An empty line tells the caller that exec worked, however this process then ends. */
    send(STDERR_FILENO, "\n", 1, MSG_NOSIGNAL);
}

CPF_PRIVATE __attribute__((used, noreturn)) void cpf_serve(void) {
    settle_in();
    cpf_start_go();
    char *request;
    _exit(cpf_receive(STDIN_FILENO, &request, INT64_MAX) ||
          cpf_send(STDIN_FILENO, cpf_answer(request), INT64_MAX));
}

__asm__(".pushsection .text\n.globl cpf_entry\n.hidden cpf_entry\ncpf_entry:\n"
#if defined(__x86_64__)
        "xor %ebp, %ebp\n and $-16, %rsp\n call cpf_serve\n"
#elif defined(__aarch64__)
        "mov x29, #0\n mov x30, #0\n bl cpf_serve\n"
#endif
        ".popsection\n");
