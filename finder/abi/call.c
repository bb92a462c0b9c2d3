/* One call: take a snapshot, get a plan, and carry it out. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "gate.h"

static char *error_reply(const char *kind, const char *text) {
    struct cpf_message reply = cpf_new_message();
    cpf_add(&reply, "error", kind);
    cpf_add(&reply, "message", text);
    return cpf_finish(&reply);
}

char *cpf_failure(const char *format, ...) {
    char text[CPF_WORDS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return error_reply("resolver", text);
}

static char *resolve(struct cpf_message *message, int *ending) {
    cpf_reap(ending);
    char *request = cpf_finish(message);
    if (!request)
        return cpf_failure("the request doesn't fit in memory, or is past the limit of 64 MB");
    char *reply = cpf_resolve(request, ending);
    free(request);
    const char *trace = reply ? cpf_get(reply, "debug", 0) : NULL;
    if (trace)
        cpf_print(trace);
    return reply;
}

/* A SONAME with a slash in it would leave a relative path, which the working directory could supply. */
static bool is_empty_or_absolute(const char *path) {
#ifdef _WIN32
    return !path[0] || path[0] == '\\' || path[1] == ':';
#else
    return !path[0] || path[0] == '/';
#endif
}

/* Carries out a "load" record: three flags, the SONAME, a slash and the path. It notes what it opened,
 * or what was refused, in the history, from which Go can word an error. */
static enum cpf_outcome take_step(const char *value, void **handle, struct cpf_message *history) {
    enum { LOADED, GLOBAL, MAY_FAIL, FLAGS };
    char name[1024], words[CPF_WORDS_SIZE] = "";
    const char *slash = strchr(value, '/');
    enum cpf_outcome outcome = CPF_REFUSED;
    const char *file = value;
    if (slash && slash - value > FLAGS && (size_t)(slash - value) < sizeof name && is_empty_or_absolute(slash + 1)) {
        snprintf(name, sizeof name, "%.*s", (int)(slash - value - FLAGS), value + FLAGS);
        struct cpf_step step = {name, slash + 1, value[LOADED] == '1', value[GLOBAL] == '1'};
        file = step.path[0] ? step.path : name;
        outcome = cpf_open(&step, handle, words);
        if (outcome != CPF_OPENED && value[MAY_FAIL] == '1')
            return CPF_REOPENED;
    } else {
        snprintf(words, sizeof words, "its SONAME is not a file name");
    }
    if (outcome == CPF_OPENED)
        cpf_add(history, "kept", file);
    if (outcome == CPF_REFUSED) {
        cpf_add(history, "refused", file);
        cpf_add(history, "loader-said", words);
    }
    return outcome;
}

/* Adds a "handle" record to the result for each step of a plan, and returns the outcome that stopped it. */
static enum cpf_outcome carry_out(const char *plan, struct cpf_message *result, struct cpf_message *history) {
    for (struct cpf_record record = {0}; cpf_next(plan, &record);) {
        if (strcmp(record.key, "load") != 0)
            continue;
        void *handle = NULL;
        enum cpf_outcome outcome = take_step(record.value, &handle, history);
        if (outcome == CPF_OVERTAKEN || outcome == CPF_REFUSED)
            return outcome;
        char number[24];
        snprintf(number, sizeof number, "%" PRIuPTR, (uintptr_t)handle);
        cpf_add(result, "handle", number);
    }
    return CPF_OPENED;
}

static char *plan_for(const char *request, int *ending) {
    struct cpf_message message = cpf_copy_message(request);
    cpf_describe_caller(&message);
    cpf_snapshot(&message);
    return resolve(&message, ending);
}

static char *plan_and_load(const char *request, int *ending) {
    struct cpf_message history = cpf_new_message();
    enum cpf_outcome outcome = CPF_OVERTAKEN;
    char *reply = NULL;
    for (int plans = 0; outcome == CPF_OVERTAKEN && plans < CPF_MAX_PLANS; plans++) {
        free(reply);
        char *plan = plan_for(request, ending);
        if (!plan) {
            free(history.data);
            return NULL;
        }
        struct cpf_message result = cpf_copy_message(plan);
        outcome = carry_out(plan, &result, &history);
        reply = cpf_finish(&result);
        free(plan);
    }
    if (outcome != CPF_OPENED)
        free(reply);
    if (outcome == CPF_REFUSED)
        return resolve(&history, ending);
    free(history.data);
    return outcome == CPF_OPENED ? reply : cpf_failure("other threads kept changing which libraries are loaded");
}

char *cpf_call(const char *request) {
    if (!request || !cpf_well_formed(request))
        return error_reply("invalid", "the request is not in the wire format, or is past the limit of 64 MB");
#ifndef _WIN32
    /* A cancelled thread would leave a child unreaped, or a claim on a dead stack. */
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
#endif
    int ending = 0;
    char *reply = plan_and_load(request, &ending);
    cpf_reap(&ending);
#ifndef _WIN32
    pthread_setcancelstate(state, &state);
#endif
    return reply;
}
