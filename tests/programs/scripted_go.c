/* Takes the place of Go behind the real gate, and does as each request tells it.
 *
 *     want-nvml PATH    asks for that NVML, unless the request has "nvml-asked" and no "insist"
 *     say TEXT          reports progress
 *     sleep-ms N        waits
 *
 * Its reply is the request that it got. Its object must be named go.o, for deferred.ld. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate.h"

__attribute__((constructor)) static void start_runtime(void) {}

void *cpf_answer(void *request) {
    if (!request)
        return NULL;
    struct cpf_message reply = cpf_new_message();
    const char *nvml = cpf_get(request, "want-nvml", 0);
    if (nvml && (!cpf_flag(request, "nvml-asked") || cpf_flag(request, "insist"))) {
        cpf_add(&reply, "nvml", nvml);
        return cpf_finish(&reply);
    }
    for (struct cpf_record record = {0}; cpf_next(request, &record);) {
        if (strcmp(record.key, "say") == 0)
            cpf_show_progress(record.value);
        if (strcmp(record.key, "sleep-ms") == 0)
            usleep(1000 * (unsigned)atoi(record.value));
    }
    cpf_add_all_but(&reply, request, "version");
    return cpf_finish(&reply);
}
