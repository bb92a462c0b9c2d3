/* The public functions. None calls another by its public name, which a host could interpose. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gate.h"

#ifdef _WIN32
#define CUDAPATHFINDER_API __declspec(dllexport)
#endif
#include "cudapathfinder.h"

static void set_error(char **error, const char *message) {
    if (error)
        *error = message ? strdup(message) : NULL;
}

/* Finishes and sends a request. Returns the reply, or NULL after setting *error. */
static char *send_request(struct cpf_message *message, char **error) {
    char *request = cpf_finish(message);
    char *reply = request ? cpf_call(request) : NULL;
    free(request);
    const char *failure = reply ? cpf_get(reply, "message", 0) : "out of memory, or the request is past the limit of 64 MB";
    set_error(error, failure);
    if (!failure)
        return reply;
    free(reply);
    return NULL;
}

/* Sends an operation on one name. */
static char *ask(const char *op, const char *name, char **error) {
    struct cpf_message message = cpf_new_message();
    cpf_add(&message, "op", op);
    cpf_add(&message, "name", name ? name : "");
    cpf_add(&message, "global", "1");
    return send_request(&message, error);
}

static char *find(const char *name, char **error) {
    char *reply = ask("find", name, error);
    const char *found = reply ? cpf_get(reply, "path", 0) : NULL;
    char *path = found ? strdup(found) : NULL;
    free(reply);
    return path;
}

static void *load(const char *name, char **error) {
    char *reply = ask("load", name, error);
    const char *step = reply ? cpf_get(reply, "step", 0) : NULL;
    const char *number = step ? cpf_get(reply, "handle", strtoul(step, NULL, 10)) : NULL;
    void *handle = number ? (void *)(uintptr_t)strtoull(number, NULL, 10) : NULL;
    free(reply);
    return handle;
}

/* Copies the caller's options, which may come from a later header. Returns what is wrong with them, or NULL. */
static const char *read_options(const struct cudapathfinder_options *given, struct cudapathfinder_options *options) {
    enum { LARGEST_SIZE = 4096 };
    *options = (struct cudapathfinder_options){0};
    if (!given)
        return NULL;
    if (given->size < sizeof *options || given->size > LARGEST_SIZE)
        return "options.size must be sizeof(struct cudapathfinder_options)";
    for (size_t i = sizeof *options; i < given->size; i++)
        if (((const char *)given)[i])
            return "an option is set that this release of cudapathfinder doesn't have: upgrade the library";
    *options = *given;
    if (options->scope != CUDAPATHFINDER_GLOBAL && options->scope != CUDAPATHFINDER_LOCAL)
        return "options.scope must be CUDAPATHFINDER_GLOBAL or CUDAPATHFINDER_LOCAL";
    return NULL;
}

static void add_each(struct cpf_message *message, const char *key, const char *const *values) {
    for (; values && *values; values++)
        cpf_add(message, key, *values);
}

static struct cpf_message preload_request(const char *const *names, const struct cudapathfinder_options *options) {
    struct cpf_message message = cpf_new_message();
    cpf_add(&message, "op", "load");
    add_each(&message, "name", names);
    add_each(&message, "root", options->roots);
    cpf_add(&message, "optional", options->optional ? "1" : "0");
    cpf_add(&message, "global", options->scope == CUDAPATHFINDER_GLOBAL ? "1" : "0");
    if (options->major) {
        char major[16];
        snprintf(major, sizeof major, "%d", options->major);
        cpf_add(&message, "cuda", major);
    }
    return message;
}

/* Returns a key's values, each followed by a newline, or NULL if there are none. */
static char *lines_of(const char *reply, const char *key) {
    char *lines = cpf_get(reply, key, 0) ? malloc(cpf_body_size(reply)) : NULL, *end = lines;
    for (struct cpf_record record = {0}; lines && cpf_next(reply, &record);)
        if (strcmp(record.key, key) == 0)
            end += sprintf(end, "%s\n", record.value);
    return lines;
}

int cudapathfinder_preload(const char *const *names, const struct cudapathfinder_options *given, char **warnings,
                           char **error) {
    if (warnings)
        *warnings = NULL;
    struct cudapathfinder_options options;
    const char *mistake = read_options(given, &options);
    if (mistake) {
        set_error(error, mistake);
        return -1;
    }
    struct cpf_message message = preload_request(names, &options);
    char *reply = send_request(&message, error);
    if (!reply)
        return -1;
    if (warnings)
        *warnings = lines_of(reply, "warning");
    int loaded = 0;
    for (struct cpf_record record = {0}; cpf_next(reply, &record);)
        loaded += strcmp(record.key, "step") == 0;
    free(reply);
    return loaded;
}

char *cudapathfinder_find_library(const char *name, char **error) { return find(name, error); }
void *cudapathfinder_load_library(const char *name, char **error) { return load(name, error); }
char *find_library(const char *name, char **error) { return find(name, error); }
void *load_library(const char *name, char **error) { return load(name, error); }
char *cudapathfinder_call(const char *request) { return cpf_call(request); }
void cudapathfinder_free(void *memory) { free(memory); }

/* The stages of a call, which gate.h describes. They serve the Python package, and so the header omits them. */
CUDAPATHFINDER_API struct cpf_call *cudapathfinder_stage_begin(const char *request) { return cpf_begin(request); }
CUDAPATHFINDER_API int cudapathfinder_stage_search(struct cpf_call *call) { return cpf_search(call); }
CUDAPATHFINDER_API void cudapathfinder_stage_load(struct cpf_call *call) { cpf_load(call); }
CUDAPATHFINDER_API const char *cudapathfinder_stage_reply(struct cpf_call *call) { return cpf_reply(call); }
CUDAPATHFINDER_API void cudapathfinder_stage_end(struct cpf_call *call) { cpf_end(call); }
