/* The public functions. None calls another by its public name, which a host could interpose. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "gate.h"

#ifdef _WIN32
#define CUDAPATHFINDER_API __declspec(dllexport)
#endif
#include "cudapathfinder.h"

/* Returns the reply to an operation on one name, or NULL after setting *error. */
static char *ask(const char *op, const char *name, char **error) {
    struct cpf_message message = cpf_new_message();
    cpf_add(&message, "op", op);
    cpf_add(&message, "name", name ? name : "");
    cpf_add(&message, "global", "1");
    char *request = cpf_finish(&message);
    char *reply = request ? cpf_call(request) : NULL;
    free(request);
    const char *failure = reply ? cpf_get(reply, "message", 0) : "out of memory, or the name is too long";
    if (error)
        *error = failure ? strdup(failure) : NULL;
    if (!failure)
        return reply;
    free(reply);
    return NULL;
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

char *cudapathfinder_find_library(const char *name, char **error) { return find(name, error); }
void *cudapathfinder_load_library(const char *name, char **error) { return load(name, error); }
char *find_library(const char *name, char **error) { return find(name, error); }
void *load_library(const char *name, char **error) { return load(name, error); }
char *cudapathfinder_call(const char *request) { return cpf_call(request); }
void cudapathfinder_free(void *memory) { free(memory); }
