/* What the parts of the gate share. */
#ifndef CPF_GATE_H
#define CPF_GATE_H

#include "../internal/native/native.h"

/* Go's one export. Both messages are from malloc, and NULL answers NULL. It is weak so that Go's tests link
 * without it. */
#ifndef _WIN32
__attribute__((weak))
#endif
extern void *cpf_answer(void *request);

/* ---- call.c ---- */

/* Returns a reply that says the search could not be run, or NULL. */
CPF_PRIVATE char *cpf_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
CPF_PRIVATE char *cpf_call(const char *request);

/* The same in stages, for a caller that holds a lock for the loads alone:
 *
 *     call = cpf_begin(request);
 *     while (cpf_search(call))
 *         cpf_load(call);
 *     reply = cpf_reply(call);
 *     cpf_end(call);
 *
 * cpf_begin and cpf_reply return NULL when out of memory. Only cpf_search and cpf_end wait for a child, and only
 * cpf_load brings in a library. A long search is cut into short waits, between which the caller can see to its
 * signals, and cpf_load has nothing to do. cpf_end may follow any stage, and frees the reply. Reading ahead goes
 * on until then, so a caller may first load the binary that the call was for. */
struct cpf_call;
CPF_PRIVATE struct cpf_call *cpf_begin(const char *request);
CPF_PRIVATE bool cpf_search(struct cpf_call *call);
CPF_PRIVATE void cpf_load(struct cpf_call *call);
CPF_PRIVATE const char *cpf_reply(const struct cpf_call *call);
CPF_PRIVATE void cpf_end(struct cpf_call *call);

/* ---- engine_*.c ---- */

/* Returns a request with the "self" record added, and the "env" records unless it has "own-env". */
CPF_PRIVATE struct cpf_message cpf_with_caller(const char *request);

/* What an engine still has under way for a call. It starts zeroed. */
struct cpf_ongoing {
    /* A child whose answer is still awaited. The question that it was given must be put again. */
    struct cpf_child *awaited;
    /* A child that has answered. It takes a while to end, and may first read ahead for the loads. */
    int answered;
    bool reads_ahead;
    /* The inline engine's reply to start-reading. */
    char *reader;
};

/* Has Go answer a request. Returns NULL when out of memory, or while a child is awaited. */
CPF_PRIVATE char *cpf_resolve(char *request, struct cpf_ongoing *ongoing);
/* Likewise returns the records of cpf_ask_nvml, or else an error reply. The request gives the settings. */
CPF_PRIVATE char *cpf_probe_nvml(const char *request, const char *path, struct cpf_ongoing *ongoing);
/* Ends all that is under way. */
CPF_PRIVATE void cpf_wind_up(struct cpf_ongoing *ongoing);
CPF_PRIVATE void cpf_print(const char *text);

/* ---- exit_linux.c; Windows needs none of it ---- */

/* Between the first two, another thread's exit() waits. The third follows each load of a new library. */
CPF_PRIVATE void cpf_begin_loads(void);
CPF_PRIVATE void cpf_end_loads(void);
CPF_PRIVATE void cpf_watch_exit(void);

/* ---- progress.c ---- */

/* Takes text from Go, on any thread. */
CPF_PRIVATE void cpf_show_progress(const char *text);
/* Set in the child, whose progress goes to the caller's gate. */
CPF_PRIVATE extern void (*cpf_relay_progress)(const char *text);
/* Has Go answer in the caller's process, and prints its progress if the request has "terminal". */
CPF_PRIVATE char *cpf_answer_here(char *request);

#ifndef _WIN32
#include <stdint.h>

/* ---- self_linux.c: learnt when the library is loaded, before any chdir or upgrade ---- */

struct cpf_self {
    /* The library, the loader, and the folders of the libraries that ours needs. */
    char *path, *loader, *library_path;
};
CPF_PRIVATE extern struct cpf_self cpf_self;
/* Reports whether the file at cpf_self.path is still the one that was loaded. */
CPF_PRIVATE bool cpf_self_unchanged(void);

/* ---- runtime_linux.c ---- */

/* Reports whether the build left the start of Go to us. A plain "go build" doesn't. */
CPF_PRIVATE bool cpf_go_is_deferred(void);
/* Returns once Go's runtime is running. */
CPF_PRIVATE void cpf_start_go(void);

/* ---- time_linux.c ---- */

#define CPF_SECOND INT64_C(1000000000)

/* Returns the monotonic clock, in nanoseconds. */
CPF_PRIVATE int64_t cpf_now(void);

/* The waiting that one job has done for a shortage to pass. It starts zeroed. */
struct cpf_backoff {
    int waits;
    int64_t since;
};
/* Sleeps before another try, or returns false if the shortage is a lasting one. */
CPF_PRIVATE bool cpf_back_off(struct cpf_backoff *backoff);

/* ---- socket_linux.c: each returns zero or an errno ---- */

CPF_PRIVATE int cpf_socket_pair(int fds[2]);
/* Waits a short while for something to receive, and gives EINPROGRESS if nothing came. */
CPF_PRIVATE int cpf_await(int fd, int64_t *time_left);
/* All three take the nanoseconds that they wait from *time_left, and give ETIMEDOUT when none are left. */
CPF_PRIVATE int cpf_send(int fd, const char *message, int64_t *time_left);
CPF_PRIVATE int cpf_receive(int fd, char **message, int64_t *time_left);

/* ---- child_linux.c and inline_linux.c ---- */

struct cpf_job {
    /* A request for Go, or a message whose first and only record is "nvml". */
    const char *request;
    long seconds;
    /* The child's --library-path. */
    char *library_path;
    /* It isn't set for a child that runs NVML, which is killed once it has answered. */
    bool trusted_to_end;
    struct cpf_ongoing *ongoing;
};

/* Sets *impossible where no child can be had, for another reason than a lack of resources. */
CPF_PRIVATE char *cpf_ask_child(const struct cpf_job *job, bool *impossible);
CPF_PRIVATE void cpf_end_children(struct cpf_ongoing *ongoing);
CPF_PRIVATE char *cpf_ask_inline(char *request);

/* ---- engine_linux.c ---- */

/* Turns a reply of Go's into a request for an operation, which is the caller's to free, or NULL. */
CPF_PRIVATE char *cpf_sequel(const char *reply, const char *op);
#endif

#endif
