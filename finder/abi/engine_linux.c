/* Chooses where Go runs: in a short-lived child if it can, and otherwise in the caller's process. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "gate.h"

void cpf_describe_caller(struct cpf_message *message) {
    /* A setuid program's environment is its invoker's, who must not choose what it loads. */
    for (char **entry = getauxval(AT_SECURE) ? NULL : environ; entry && *entry; entry++)
        cpf_add(message, "env", *entry);
    if (cpf_self.path)
        cpf_add(message, "self", cpf_self.path);
}

char *cpf_resolve(char *request) {
    const char *engine = secure_getenv("CUDAPATHFINDER_ENGINE");
    bool forced = engine && engine[0];
    if (forced && strcasecmp(engine, "inline") == 0)
        return cpf_ask_inline(request);
    if (forced && strcasecmp(engine, "child") != 0)
        return cpf_failure("CUDAPATHFINDER_ENGINE is \"%.40s\", but must be \"child\" or \"inline\"", engine);
    bool impossible = false;
    char *reply = cpf_ask_child(request, &impossible);
    if (forced || !impossible)
        return reply;
    free(reply);
    return cpf_ask_inline(request);
}

void cpf_print(const char *text) { dprintf(STDERR_FILENO, "%s", text); }
