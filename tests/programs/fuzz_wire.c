/* Fuzzes the gate's side of the wire format: requests from a caller, replies from a socket, and the
 * "load" records in them. The engine and the loader are stand-ins, and memory runs out at random.
 *
 *     fuzz_wire SEED ROUNDS
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cudapathfinder.h"
#include "gate.h"

static uint64_t state;
static bool memory_is_short;
static unsigned long opened, refused;

static unsigned below(unsigned limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % limit;
}

#define ONE_OF(array) (array)[below(sizeof(array) / sizeof *(array))]

void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size) {
    return memory_is_short && !below(8) ? NULL : __real_realloc(memory, size);
}

static size_t put(char *to, const char *text) { return (size_t)(stpcpy(to, text) - to); }

static size_t put_value(char *to) {
    static const char *const pieces[] = {
        "000", "010", "101", "1", "0", "-1", "99999999999999999999", "/", "//", "libx.so.1", "/lib/x", "%s%n", "\xff",
    };
    static const size_t runs[] = {1, 1017, 1018, 1019, 1020, 1021, 1022, 1023, 1024, 2048, 4096};
    size_t size = 0;
    for (unsigned count = below(5); count > 0; count--) {
        size_t run = below(8) ? 0 : ONE_OF(runs);
        memset(to + size, 'a', run);
        size += run ? run : put(to + size, ONE_OF(pieces));
    }
    return size;
}

/* Returns a message, often a damaged one, in a block of just its size, so that any overrun shows. */
static char *random_message(void) {
    static const char *const keys[] = {"load", "load", "step", "handle", "path", "message", "debug", "version", "",
                                       "warning", "nvml"};
    static char body[1 << 18];
    size_t size = 0;
    for (unsigned count = below(8); count > 0; count--) {
        size += put(body + size, ONE_OF(keys)) + 1;
        if (below(2))
            size += put(body + size, "010libx.so.1/");
        size += put_value(body + size);
        body[size++] = 0;
    }
    while (size && !below(4))
        body[below((unsigned)size)] = (char)(below(2) ? 0 : below(256));
    if (size && !below(8))
        size = below((unsigned)size);
    char *message = malloc(CPF_HEADER_SIZE + size);
    for (int i = 0; i < CPF_HEADER_SIZE; i++)
        message[i] = (char)(size >> 8 * i);
    memcpy(message + CPF_HEADER_SIZE, body, size);
    return message;
}

/* An independent statement of the format. */
static bool is_whole(const char *message) {
    size_t size = cpf_body_size(message), ends = 0;
    for (size_t i = 0; i < size; i++)
        ends += message[CPF_HEADER_SIZE + i] == 0;
    return ends > 0 && ends % 2 == 0 && message[CPF_HEADER_SIZE + size - 1] == 0;
}

/* Sends a random message through a real socket, at times under a false length. */
char *cpf_resolve(char *request, struct cpf_ongoing *ongoing) {
    assert(is_whole(request));
    ongoing->awaited = below(8) ? NULL : (struct cpf_child *)&state;
    if (ongoing->awaited)
        return NULL;
    char *sent = random_message(), *reply = NULL;
    size_t size = CPF_HEADER_SIZE + cpf_body_size(sent);
    assert(cpf_well_formed(sent) == is_whole(sent));
    if (!below(16))
        sent[below(CPF_HEADER_SIZE)] = (char)below(256);
    int fds[2];
    assert(cpf_socket_pair(fds) == 0 && send(fds[1], sent, size, 0) > 0 && close(fds[1]) == 0);
    int error = cpf_receive(fds[0], &reply, &(int64_t){INT64_MAX});
    assert(error ? !reply : is_whole(reply) && !memcmp(reply, sent, CPF_HEADER_SIZE + cpf_body_size(reply)));
    close(fds[0]);
    free(sent);
    return error ? cpf_failure("%s", strerror(error)) : reply;
}

char *cpf_probe_nvml(const char *request, const char *path, struct cpf_ongoing *ongoing) {
    assert(path[0] == '/');
    return cpf_resolve((char *)request, ongoing);
}

enum cpf_outcome cpf_open(const struct cpf_step *step, void **handle, char *words) {
    assert(step->name[0] && !strchr(step->name, '/'));
    assert(!step->path[0] || step->path[0] == '/');
    static const enum cpf_outcome outcomes[] = {CPF_OPENED, CPF_OPENED, CPF_REOPENED, CPF_OVERTAKEN, CPF_REFUSED};
    enum cpf_outcome outcome = ONE_OF(outcomes);
    opened += outcome == CPF_OPENED;
    refused += outcome == CPF_REFUSED;
    *handle = outcome == CPF_OPENED || outcome == CPF_REOPENED ? &state : NULL;
    snprintf(words, CPF_WORDS_SIZE, "%s", step->path);
    return outcome;
}

struct cpf_message cpf_with_caller(const char *request) { return cpf_copy_message(request); }
void cpf_snapshot(struct cpf_message *message) { cpf_add_pair(message, "loaded", "libc.so.6", "/lib/libc.so.6"); }
void cpf_wind_up(struct cpf_ongoing *ongoing) { assert(!ongoing->awaited); }
void cpf_begin_loads(void) {}
void cpf_end_loads(void) {}
void cpf_watch_exit(void) {}
void cpf_print(const char *text) { assert(strlen(text) < CPF_MAX_SIZE); }

static void one_round(void) {
    memory_is_short = !below(8);
    char *request = random_message(), *reply = cudapathfinder_call(request), *error;
    assert(reply ? is_whole(reply) : memory_is_short);
    assert(!reply || is_whole(request) || !strcmp(cpf_get(reply, "error", 0), "invalid"));
    free(request);
    cudapathfinder_free(reply);

    char *path = cudapathfinder_find_library("x", &error);
    assert(!path || !error);
    cudapathfinder_free(path);
    cudapathfinder_free(error);
    void *handle = cudapathfinder_load_library("x", &error);
    assert(!handle || !error);
    cudapathfinder_free(error);

    char *warnings;
    int loaded = cudapathfinder_preload((const char *[]){"x", "y", NULL}, NULL, &warnings, &error);
    assert(loaded < 0 ? !warnings : !error);
    cudapathfinder_free(warnings);
    cudapathfinder_free(error);
}

int main(int argc, char **argv) {
    assert(argc == 3);
    state = strtoull(argv[1], NULL, 10);
    for (unsigned long rounds = strtoul(argv[2], NULL, 10); rounds > 0; rounds--)
        one_round();
    printf("%lu %lu\n", opened, refused);
}
