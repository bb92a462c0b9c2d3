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

struct cpf_child {
    /* This outlasts the process, which may be started again. */
    struct cpf_backoff backoff;
    pid_t pid;
    /* One socket pair for the messages, and one for whatever the child prints. */
    int talk[2], log[2];
    int status;
    /* What it printed. That starts with an empty line if it got as far as our code. */
    char said[400];
    int64_t time_left;
};

static int spawn(struct cpf_child *child, char *library_path) {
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

static int start(struct cpf_child *child, char *library_path) {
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
static bool reap(struct cpf_child *child, int options) {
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
static void kill_and_reap(struct cpf_child *child) {
    for (int waited_ms = 0; waited_ms < 1000 && !reap(child, WNOHANG); waited_ms++) {
        kill(child->pid, SIGKILL);
        usleep(1000);
    }
}

/* Reading ahead is of no use once the loads are done. Only a child that nobody has reaped still owns its id. */
static void reap_answered(struct cpf_ongoing *ongoing) {
    if (!ongoing->answered)
        return;
    struct cpf_child child = {.pid = ongoing->answered};
    ongoing->answered = 0;
    if (ongoing->reads_ahead) {
        if (reap(&child, WNOHANG))
            return;
        kill(child.pid, SIGKILL);
    }
    reap(&child, 0);
}

static bool hung_up(int error) { return error == EPIPE || error == ECONNRESET; }

/* Receives the reply, or gives EINPROGRESS. A message of progress starts the time limit again. */
static int listen_to(struct cpf_child *child, const struct cpf_job *job, char **reply) {
    int error = cpf_await(child->talk[OURS], &child->time_left);
    if (!error)
        error = cpf_receive(child->talk[OURS], reply, &child->time_left);
    const char *progress = error ? NULL : cpf_get(*reply, "progress", 0);
    if (!progress)
        return error;
    if (cpf_flag(job->request, "terminal"))
        cpf_print(progress);
    free(*reply);
    *reply = NULL;
    child->time_left = job->seconds * CPF_SECOND;
    return EINPROGRESS;
}

static void close_ends(struct cpf_child *child) {
    close_end(&child->talk[OURS]);
    close_end(&child->log[OURS]);
}

/* The reply is NULL unless the child has answered. */
static void finish(struct cpf_child *child, const struct cpf_job *job, int error, const char *reply) {
    if (child->pid > 0) {
        shutdown(child->talk[OURS], SHUT_RDWR);
        if (job->trusted_to_end && reply)
            *job->ongoing = (struct cpf_ongoing){.answered = child->pid, .reads_ahead = cpf_get(reply, "ahead", 0)};
        else if (job->trusted_to_end && hung_up(error))
            reap(child, 0);
        else
            kill_and_reap(child);
        if (error)
            recv(child->log[OURS], child->said, sizeof child->said - 1, 0);
    }
    close_ends(child);
}

void cpf_end_children(struct cpf_ongoing *ongoing) {
    reap_answered(ongoing);
    if (!ongoing->awaited)
        return;
    kill_and_reap(ongoing->awaited);
    close_ends(ongoing->awaited);
    free(ongoing->awaited);
    ongoing->awaited = NULL;
}

static bool is_shortage(int error) {
    return error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE || error == ENOBUFS;
}

/* Reports whether the child could not be started, or Go could not make a thread in it, for lack of resources. */
static bool met_shortage(const struct cpf_child *child, int error) {
    if (child->pid == 0)
        return is_shortage(error);
    return strstr(child->said, "pthread_create failed");
}

/* Gives the job to a new process, which *child then describes. Returns zero or an errno. */
static int put_question(struct cpf_child *child, const struct cpf_job *job) {
    *child = (struct cpf_child){.backoff = child->backoff, .talk = {-1, -1}, .log = {-1, -1},
                                .status = STATUS_UNKNOWN, .time_left = job->seconds * CPF_SECOND};
    int error = start(child, job->library_path);
    return error ? error : cpf_send(child->talk[OURS], job->request, &child->time_left);
}

/* Takes the job as far as it goes without a long wait. Returns zero, EINPROGRESS or another errno. */
static int advance(struct cpf_child *child, bool has_question, const struct cpf_job *job, char **reply) {
    for (;; has_question = false) {
        int error = has_question ? 0 : put_question(child, job);
        if (!error)
            error = listen_to(child, job, reply);
        if (error == EINPROGRESS)
            return error;
        finish(child, job, error, *reply);
        if (!met_shortage(child, error) || !cpf_back_off(&child->backoff))
            return error;
    }
}

/* Old glibc and emulators report a failed exec only by a silent exit with 127, and seccomp by SIGSYS. */
static bool exec_was_denied(const struct cpf_child *child, int error) {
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

static char *explain(const struct cpf_child *child, int error, long seconds) {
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

static char *outcome(const struct cpf_child *child, const struct cpf_job *job, int error, char *reply, bool *impossible) {
    if (!cpf_self_unchanged()) { /* Whatever answered may have been another build. */
        free(reply);
        reap_answered(job->ongoing);
        return replaced(impossible);
    }
    *impossible = error && exec_was_denied(child, error);
    return error ? explain(child, error, job->seconds) : reply;
}

char *cpf_ask_child(const struct cpf_job *job, bool *impossible) {
    if (!cpf_go_is_deferred() || !cpf_self.loader || !cpf_self.library_path) {
        *impossible = true;
        return cpf_failure("this build of libcudapathfinder.so has only the inline engine");
    }
    struct cpf_child *child = job->ongoing->awaited;
    bool has_question = child != NULL;
    job->ongoing->awaited = NULL;
    reap_answered(job->ongoing);
    if (!has_question && !cpf_self_unchanged())
        return replaced(impossible);
    if (!has_question && !(child = calloc(1, sizeof *child)))
        return NULL;
    char *reply = NULL;
    int error = advance(child, has_question, job, &reply);
    if (error == EINPROGRESS) {
        job->ongoing->awaited = child;
        return NULL;
    }
    reply = outcome(child, job, error, reply, impossible);
    free(child);
    return reply;
}
