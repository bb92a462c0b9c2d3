/* Chooses where Go and NVML run: in a short-lived child if it can, and otherwise in the caller's process. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "gate.h"

struct cpf_message cpf_with_caller(const char *request) {
    /* A setuid program's environment is its invoker's, who must not choose what it loads. */
    bool privileged = getauxval(AT_SECURE);
    struct cpf_message message = cpf_copy_message(privileged ? CPF_BLANK : request);
    if (privileged)
        cpf_add_all_but(&message, request, "env");
    else if (!cpf_flag(request, "own-env"))
        for (char **entry = environ; entry && *entry; entry++)
            cpf_add(&message, "env", *entry);
    if (cpf_self.path)
        cpf_add(&message, "self", cpf_self.path);
    return message;
}

enum { SETTING_SIZE = 40, DEFAULT_SECONDS = 60, NVML_SECONDS = 10, MAX_SECONDS = 1000000 };

/* Returns a variable from the "env" records, or "". getenv would race with another thread's setenv. */
static const char *variable(const char *request, const char *name) {
    size_t length = strlen(name);
    for (struct cpf_record record = {0}; cpf_next(request, &record);)
        if (strcmp(record.key, "env") == 0 && strncmp(record.value, name, length) == 0 && record.value[length] == '=')
            return record.value + length + 1;
    return "";
}

/* Copies a variable without the spaces and quotes that .env files leave on it. */
static void read_setting(const char *request, const char *name, char value[SETTING_SIZE]) {
    static const char untidy[] = " \t\r\n\"'";
    const char *text = variable(request, name);
    snprintf(value, SETTING_SIZE, "%s", text + strspn(text, untidy));
    for (size_t end = strlen(value); end > 0 && strchr(untidy, value[end - 1]); end--)
        value[end - 1] = 0;
}

struct settings {
    bool may_spawn, may_inline;
    long seconds;
};

/* Reads the gate's two variables. If one is wrong, *failure is the reply that says so. */
static bool read_settings(const char *request, struct settings *settings, char **failure) {
    char engine[SETTING_SIZE], timeout[SETTING_SIZE], *rest = "";
    read_setting(request, "CUDAPATHFINDER_ENGINE", engine);
    read_setting(request, "CUDAPATHFINDER_TIMEOUT", timeout);
    settings->may_spawn = !engine[0] || strcasecmp(engine, "child") == 0;
    settings->may_inline = !engine[0] || strcasecmp(engine, "inline") == 0;
    settings->seconds = timeout[0] ? strtol(timeout, &rest, 10) : DEFAULT_SECONDS;
    if (rest[0] || settings->seconds < 1 || settings->seconds > MAX_SECONDS)
        *failure = cpf_failure("CUDAPATHFINDER_TIMEOUT is \"%s\", but must be a whole number of seconds, from 1 to %d",
                               timeout, MAX_SECONDS);
    else if (!settings->may_spawn && !settings->may_inline)
        *failure = cpf_failure("CUDAPATHFINDER_ENGINE is \"%s\", but must be \"child\" or \"inline\"", engine);
    else
        return true;
    return false;
}

/* Sets *reply, from a child or as its failure. Returns false if the job must run in this process instead. */
static bool try_child(const struct settings *settings, const struct cpf_job *job, char **reply) {
    if (!settings->may_spawn)
        return false;
    bool impossible = false;
    *reply = cpf_ask_child(job, &impossible);
    if (!impossible || !settings->may_inline)
        return true;
    free(*reply);
    return false;
}

char *cpf_sequel(const char *reply, const char *op) {
    struct cpf_message message = cpf_copy_message(reply);
    cpf_add(&message, "op", op);
    return cpf_finish(&message);
}

static char *follow_up_inline(const char *reply, const char *op) {
    char *request = cpf_sequel(reply, op);
    char *next = request ? cpf_ask_inline(request) : NULL;
    free(request);
    return next;
}

char *cpf_resolve(char *request, struct cpf_ongoing *ongoing) {
    struct settings settings;
    char *reply = NULL;
    if (!read_settings(request, &settings, &reply))
        return reply;
    struct cpf_job job = {request, settings.seconds, cpf_self.library_path, true, ongoing};
    if (try_child(&settings, &job, &reply))
        return reply;
    reply = cpf_ask_inline(request);
    if (reply && cpf_get(reply, "ahead", 0))
        ongoing->reader = follow_up_inline(reply, "start-reading");
    return reply;
}

void cpf_wind_up(struct cpf_ongoing *ongoing) {
    cpf_end_children(ongoing);
    if (ongoing->reader)
        free(follow_up_inline(ongoing->reader, "stop-reading"));
    free(ongoing->reader);
    ongoing->reader = NULL;
}

/* Returns our library path and then a file's folder, or NULL. NVML opens libraries that lie beside it by
 * their bare names, such as WSL's libdxcore.so. */
static char *library_path_for(const char *file) {
    const char *ours = cpf_self.library_path ? cpf_self.library_path : "";
    size_t length = (size_t)(strrchr(file, '/') + 1 - file);
    bool listable = strcspn(file, ":;") >= length; /* The loader would split the folder's name there. */
    char *path;
    int size = listable ? asprintf(&path, "%s%s%.*s", ours, ours[0] ? ":" : "", (int)length, file)
                        : asprintf(&path, "%s", ours);
    return size < 0 ? NULL : path;
}

char *cpf_probe_nvml(const char *request, const char *path, struct cpf_ongoing *ongoing) {
    struct settings settings;
    char *reply = NULL;
    if (!read_settings(request, &settings, &reply))
        return reply;
    struct cpf_message message = cpf_copy_message(CPF_BLANK);
    cpf_add(&message, "nvml", path);
    char *question = cpf_finish(&message);
    long seconds = settings.seconds < NVML_SECONDS ? settings.seconds : NVML_SECONDS;
    struct cpf_job job = {question, seconds, library_path_for(path), false, ongoing};
    if (!question || !job.library_path)
        cpf_end_children(ongoing);
    else if (!try_child(&settings, &job, &reply))
        reply = cpf_ask_nvml(path);
    free(job.library_path);
    free(question);
    return reply;
}

void cpf_print(const char *text) { dprintf(STDERR_FILENO, "%s", text); }
