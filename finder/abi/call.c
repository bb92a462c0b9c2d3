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

struct cpf_call {
    /* The caller's request, with all that the call has learnt since. */
    struct cpf_message request;
    /* The request as Go is being asked it, with the libraries that were loaded then, or NULL. */
    char *question;
    /* Go's reply to the question, if it first wants to know the GPUs. It names NVML's file. */
    char *wants_nvml;
    /* A plan that awaits cpf_load, and how many plans there have been. */
    char *plan;
    int plans;
    /* Once the call is done, a reply of NULL means that memory ran out. */
    bool done;
    char *reply;
    struct cpf_ongoing ongoing;
};

/* The flags that begin a "load" record. */
enum { LOADED, GLOBAL, MAY_FAIL, FLAGS };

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

/* A relative path would let the working directory supply a library. */
static bool is_absolute(const char *path) {
#ifdef _WIN32
    return path[0] == '\\' || (path[0] && path[1] == ':');
#else
    return path[0] == '/';
#endif
}

/* Carries out a "load" record: three flags, the SONAME, a slash and the path. It notes what it opened,
 * or what was refused, in the request, in case Go has to be asked again. */
static enum cpf_outcome take_step(const char *value, void **handle, struct cpf_message *request) {
    char name[1024], words[CPF_WORDS_SIZE] = "";
    const char *slash = strchr(value, '/');
    enum cpf_outcome outcome = CPF_REFUSED;
    const char *file = value;
    bool has_name = slash && slash - value > FLAGS && (size_t)(slash - value) < sizeof name;
    /* A SONAME with a slash in it would leave a relative path. */
    if (has_name && (!slash[1] || is_absolute(slash + 1))) {
        snprintf(name, sizeof name, "%.*s", (int)(slash - value - FLAGS), value + FLAGS);
        struct cpf_step step = {name, slash + 1, value[LOADED] == '1', value[GLOBAL] == '1'};
        file = step.path[0] ? step.path : name;
        outcome = cpf_open(&step, handle, words);
        if (outcome != CPF_OPENED && value[MAY_FAIL] == '1')
            return CPF_REOPENED;
    } else {
        snprintf(words, sizeof words, "its SONAME is not a file name");
    }
    if (outcome == CPF_OPENED) {
        cpf_watch_exit();
        cpf_add(request, "kept", file);
    }
    if (outcome == CPF_REFUSED) {
        cpf_add(request, "refused", file);
        cpf_add(request, "loader-said", words);
    }
    return outcome;
}

/* Adds a "handle" record to the result for each step of a plan, and reports whether all were taken. */
static bool carry_out(const char *plan, struct cpf_message *result, struct cpf_message *request) {
    for (struct cpf_record record = {0}; cpf_next(plan, &record);) {
        if (strcmp(record.key, "load") != 0)
            continue;
        void *handle = NULL;
        enum cpf_outcome outcome = take_step(record.value, &handle, request);
        if (outcome == CPF_OVERTAKEN || outcome == CPF_REFUSED)
            return false;
        char number[24];
        snprintf(number, sizeof number, "%" PRIuPTR, (uintptr_t)handle);
        cpf_add(result, "handle", number);
    }
    return true;
}

static bool loads_anything_new(const char *plan) {
    for (struct cpf_record record = {0}; cpf_next(plan, &record);)
        if (strcmp(record.key, "load") == 0 && record.value[LOADED] != '1')
            return true;
    return false;
}

static void conclude(struct cpf_call *call, char *reply) {
    call->done = true;
    call->reply = reply;
}

static void drop(char **message) {
    free(*message);
    *message = NULL;
}

static void pose_question(struct cpf_call *call) {
    cpf_wind_up(&call->ongoing);
    if (call->plans == CPF_MAX_PLANS) {
        conclude(call, cpf_failure("other threads kept changing which libraries are loaded, "
                                   "or the loader kept refusing them"));
        return;
    }
    struct cpf_message message = cpf_clone_message(&call->request);
    cpf_snapshot(&message);
    call->question = cpf_finish(&message);
    if (!call->question)
        conclude(call, cpf_failure("the request doesn't fit in memory, or is past the limit of 64 MB"));
}

static void take_plan(struct cpf_call *call, char *plan) {
    drop(&call->question);
    call->plan = plan;
    call->plans++;
    const char *trace = cpf_get(plan, "debug", 0);
    if (trace)
        cpf_print(trace);
}

static void ask_go(struct cpf_call *call) {
    char *reply = cpf_resolve(call->question, &call->ongoing);
    if (call->ongoing.awaited)
        return;
    if (!reply)
        conclude(call, NULL);
    else if (!cpf_get(reply, "nvml", 0))
        take_plan(call, reply);
    else
        call->wants_nvml = reply;
    if (call->wants_nvml && cpf_get(call->question, "nvml-asked", 0))
        conclude(call, cpf_failure("a bug in cudapathfinder: the search asked for NVML twice"));
}

/* Adds what NVML says to the request. However the probe fails, the GPUs are merely unknown. */
static void ask_nvml(struct cpf_call *call) {
    const char *nvml = cpf_get(call->wants_nvml, "nvml", 0);
    char *answer = is_absolute(nvml) ? cpf_probe_nvml(call->question, nvml, &call->ongoing) : NULL;
    if (call->ongoing.awaited)
        return;
    cpf_add(&call->request, "nvml-asked", "1");
    if (answer && !cpf_get(answer, "error", 0))
        cpf_add_all_but(&call->request, answer, "version");
    free(answer);
    drop(&call->wants_nvml);
    drop(&call->question);
}

static void work_on_plan(struct cpf_call *call) {
    if (!call->question)
        pose_question(call);
    else if (call->wants_nvml)
        ask_nvml(call);
    else
        ask_go(call);
}

struct cpf_call *cpf_begin(const char *request) {
    struct cpf_call *call = calloc(1, sizeof *call);
    if (!call)
        return NULL;
    if (request && cpf_well_formed(request))
        call->request = cpf_with_caller(request);
    else
        conclude(call, error_reply("invalid", "the request is not in the wire format, or is past the limit of 64 MB"));
    return call;
}

/* A plan that brings in nothing is carried out here. Under the caller's lock, its looks at what is loaded
 * would deadlock against a thread that wants that lock inside dl_iterate_phdr, as threadpoolctl's does. */
bool cpf_search(struct cpf_call *call) {
    while (!call->done) {
        if (!call->plan)
            work_on_plan(call);
        else if (loads_anything_new(call->plan))
            return true;
        else
            cpf_load(call);
        if (call->ongoing.awaited)
            return true;
    }
    return false;
}

/* A plan that stops short leaves the call undone. It goes back to Go with what happened, for a new plan
 * or an error. */
void cpf_load(struct cpf_call *call) {
    if (!call->plan)
        return;
    struct cpf_message result = cpf_copy_message(call->plan);
    cpf_begin_loads();
    bool whole = carry_out(call->plan, &result, &call->request);
    cpf_end_loads();
    drop(&call->plan);
    if (whole)
        conclude(call, cpf_finish(&result));
    else
        free(result.data);
}

const char *cpf_reply(const struct cpf_call *call) { return call->reply; }

void cpf_end(struct cpf_call *call) {
    cpf_wind_up(&call->ongoing);
    free(call->question);
    free(call->wants_nvml);
    free(call->plan);
    free(call->request.data);
    free(call->reply);
    free(call);
}

char *cpf_call(const char *request) {
    struct cpf_call *call = cpf_begin(request);
    if (!call)
        return NULL;
#ifndef _WIN32
    /* A cancelled thread would leave a child unreaped, or a claim on a dead stack. */
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
#endif
    while (cpf_search(call))
        cpf_load(call);
    char *reply = call->reply;
    call->reply = NULL;
    cpf_end(call);
#ifndef _WIN32
    pthread_setcancelstate(state, &state);
#endif
    return reply;
}
