/* Runs one request in a child, so that neither the Go runtime nor NVML enters the caller's process. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gate.h"

enum { OURS, THEIRS };
enum { STATUS_UNKNOWN = -1 };

struct child {
    pid_t pid;
    /* One socket pair for the messages, and one for whatever the child prints. */
    int talk[2], log[2];
    int status;
    /* What it printed. That starts with an empty line if it got as far as our code. */
    char said[400];
};

static int spawn(struct child *child, char *library_path) {
    /* "" names the program. An RPATH that patchelf gave us would outrank the path to the caller's libc. */
    char *argv[] = {cpf_self.loader, "--library-path", library_path, "--inhibit-rpath", "", cpf_self.path, NULL};
    char *no_environment[] = {NULL}; /* LD_PRELOAD and the like are meant for the caller. */
    sigset_t all;                    /* Blocked, so that Ctrl-C reaches only the caller. */
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    /* Without USEVFORK, old glibc forks, which is slow and runs the caller's atfork handlers. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_USEVFORK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int error = posix_spawn_file_actions_adddup2(&files, child->talk[THEIRS], STDIN_FILENO);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && !error; fd++)
        error = posix_spawn_file_actions_adddup2(&files, child->log[THEIRS], fd);
    if (!error)
        error = posix_spawn(&child->pid, argv[0], &files, &attributes, argv, no_environment);
    if (error)
        child->pid = 0;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void close_end(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int start(struct child *child, char *library_path) {
    int error = cpf_socket_pair(child->talk);
    if (!error)
        error = cpf_socket_pair(child->log);
    if (!error)
        error = spawn(child, library_path);
    close_end(&child->talk[THEIRS]);
    close_end(&child->log[THEIRS]);
    return error;
}

/* The caller may ignore SIGCHLD, or reap the child itself. Its status is then unknown. */
static bool reap(struct child *child, int options) {
    pid_t result;
    int status;
    do
        result = waitpid(child->pid, &status, options);
    while (result < 0 && errno == EINTR);
    if (result > 0)
        child->status = status;
    return result != 0;
}

/* A child stuck in a dead file server may outlast even SIGKILL, so the wait for it is bounded. */
static void kill_and_reap(struct child *child) {
    for (int waited_ms = 0; waited_ms < 1000 && !reap(child, WNOHANG); waited_ms++) {
        kill(child->pid, SIGKILL);
        usleep(1000);
    }
}

void cpf_reap(int *ending) {
    if (*ending)
        reap(&(struct child){.pid = *ending}, 0);
    *ending = 0;
}

static bool hung_up(int error) { return error == EPIPE || error == ECONNRESET; }

/* Receives the reply. Each message of progress before it starts the time limit again. */
static int converse(int fd, const struct cpf_job *job, char **reply) {
    int64_t time_left = job->seconds * CPF_SECOND;
    int error = cpf_send(fd, job->request, &time_left);
    while (!error) {
        error = cpf_receive(fd, reply, &time_left);
        const char *progress = error ? NULL : cpf_get(*reply, "progress", 0);
        if (!progress)
            break;
        if (cpf_flag(job->request, "terminal"))
            cpf_print(progress);
        free(*reply);
        *reply = NULL;
        time_left = job->seconds * CPF_SECOND;
    }
    return error;
}

static void finish(struct child *child, int error, int *ending) {
    if (child->pid > 0) {
        shutdown(child->talk[OURS], SHUT_RDWR);
        if (ending && !error)
            *ending = child->pid;
        else if (ending && hung_up(error))
            reap(child, 0);
        else
            kill_and_reap(child);
        if (error)
            recv(child->log[OURS], child->said, sizeof child->said - 1, 0);
    }
    close_end(&child->talk[OURS]);
    close_end(&child->log[OURS]);
}

static bool is_shortage(int error) {
    return error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE || error == ENOBUFS;
}

/* Reports whether the child could not be started, or Go could not make a thread in it, for lack of resources. */
static bool met_shortage(const struct child *child, int error) {
    if (child->pid == 0)
        return is_shortage(error);
    return strstr(child->said, "pthread_create failed");
}

/* Runs the job in one child, which *child then describes. Returns zero or an errno. */
static int run(struct child *child, const struct cpf_job *job, char **reply) {
    *child = (struct child){.talk = {-1, -1}, .log = {-1, -1}, .status = STATUS_UNKNOWN};
    int error = start(child, job->library_path);
    if (!error)
        error = converse(child->talk[OURS], job, reply);
    finish(child, error, job->ending);
    return error;
}

/* Old glibc and emulators report a failed exec only by a silent exit with 127, and seccomp by SIGSYS. */
static bool exec_was_denied(const struct child *child, int error) {
    if (child->pid == 0)
        return !is_shortage(error);
    if (child->said[0] == '\n' || !hung_up(error))
        return false;
    if (child->said[0]) /* The loader ran, but may not reach our file, as after a change of user. */
        return strstr(child->said, "Permission denied") || strstr(child->said, "No such file");
    int status = child->status;
    return status == STATUS_UNKNOWN || (WIFEXITED(status) && WEXITSTATUS(status) == 127) ||
           (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS);
}

static char *explain(const struct child *child, int error, long seconds) {
    static const char needs[] = "It needs 8 threads, 1.3 GB of address space and 64 MB of memory: "
                                "check ulimit -u, -v and -d, and the container's limits.";
    if (error == ETIMEDOUT)
        return cpf_failure("the search did not finish in %ld s. A file system may be hanging; "
                           "CUDAPATHFINDER_TIMEOUT sets the limit.", seconds);
    if (child->pid == 0)
        return cpf_failure("the search could not start its process: %s.%s", strerror(error),
                           is_shortage(error) ? " Check ulimit -u, -n and -v." : "");
    const char *said = child->said + strspn(child->said, "\n");
    if (said[0])
        return cpf_failure("the search's process failed: %.*s\n%s", (int)strcspn(said, "\n"), said, needs);
    if (!hung_up(error))
        return cpf_failure("the search's answer can't be read: %s.", strerror(error));
    if (child->status != STATUS_UNKNOWN && WIFSIGNALED(child->status))
        return cpf_failure("the search's process was ended by signal %d.\n%s", WTERMSIG(child->status), needs);
    return cpf_failure("the search's process ended without an answer.");
}

static char *replaced(bool *impossible) {
    *impossible = true;
    return cpf_failure("libcudapathfinder.so was removed or replaced after it was loaded, so it can't be run as a child");
}

char *cpf_ask_child(const struct cpf_job *job, bool *impossible) {
    if (!cpf_go_is_deferred() || !cpf_self.loader || !cpf_self.library_path) {
        *impossible = true;
        return cpf_failure("this build of libcudapathfinder.so has only the inline engine");
    }
    if (!cpf_self_unchanged())
        return replaced(impossible);
    struct child child;
    struct cpf_backoff backoff = {0};
    char *reply = NULL;
    int error;
    do
        error = run(&child, job, &reply);
    while (met_shortage(&child, error) && cpf_back_off(&backoff));
    if (!cpf_self_unchanged()) { /* Whatever answered may have been another build. */
        free(reply);
        return replaced(impossible);
    }
    *impossible = error && exec_was_denied(&child, error);
    return error ? explain(&child, error, job->seconds) : reply;
}
