/* Asks NVML, the driver's management library, about the driver and the GPUs. It only carries the answers. */
#include <stdio.h>

#include "native.h"

/* NVML's longest text is 96 bytes. A count past MOST_GPUS is taken for a fault. */
enum { SUCCESS = 0, FUNCTION_NOT_FOUND = 13, TEXT_SIZE = 256, MOST_GPUS = 4096 };

/* A function that this NVML lacks is NULL. */
struct nvml {
    int (*init)(void), (*shutdown)(void);
    int (*driver_version)(char *text, unsigned size), (*cuda_version)(int *version);
    int (*count)(unsigned *count), (*device)(unsigned index, void **device);
    int (*name)(void *device, char *text, unsigned size), (*uuid)(void *device, char *text, unsigned size);
    int (*capability)(void *device, int *major, int *minor);
};

#define ANSWERS(function, ...) ((function) && (function)(__VA_ARGS__) == SUCCESS)

static struct nvml functions_of(void *library) {
    return (struct nvml){
        .init = cpf_symbol(library, "nvmlInit_v2"),
        .shutdown = cpf_symbol(library, "nvmlShutdown"),
        .driver_version = cpf_symbol(library, "nvmlSystemGetDriverVersion"),
        .cuda_version = cpf_symbol(library, "nvmlSystemGetCudaDriverVersion"),
        .count = cpf_symbol(library, "nvmlDeviceGetCount_v2"),
        .device = cpf_symbol(library, "nvmlDeviceGetHandleByIndex_v2"),
        .name = cpf_symbol(library, "nvmlDeviceGetName"),
        .uuid = cpf_symbol(library, "nvmlDeviceGetUUID"),
        .capability = cpf_symbol(library, "nvmlDeviceGetCudaComputeCapability"),
    };
}

static void add_number(struct cpf_message *message, const char *key, int number) {
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%d", number);
    cpf_add(message, key, text);
}

/* A GPU that is lost or forbidden still gets all its records, so that the later ones keep their indexes. */
static void add_gpu(struct cpf_message *message, const struct nvml *nvml, unsigned index) {
    char name[TEXT_SIZE + 1] = "", uuid[TEXT_SIZE + 1] = "", capability[TEXT_SIZE] = "";
    int major = 0, minor = 0;
    void *device = NULL;
    int error = nvml->device ? nvml->device(index, &device) : FUNCTION_NOT_FOUND;
    bool found = error == SUCCESS;
    add_number(message, "gpu-error", error);
    if (found && ANSWERS(nvml->capability, device, &major, &minor))
        snprintf(capability, sizeof capability, "%d.%d", major, minor);
    cpf_add(message, "gpu-name", found && ANSWERS(nvml->name, device, name, TEXT_SIZE) ? name : "");
    cpf_add(message, "gpu-capability", capability);
    cpf_add(message, "gpu-uuid", found && ANSWERS(nvml->uuid, device, uuid, TEXT_SIZE) ? uuid : "");
}

static void add_answers(struct cpf_message *message, const struct nvml *nvml) {
    char driver[TEXT_SIZE + 1] = "", cuda[TEXT_SIZE] = "";
    unsigned count = 0;
    int version = 0;
    if (!ANSWERS(nvml->driver_version, driver, TEXT_SIZE) || !ANSWERS(nvml->count, &count) || count > MOST_GPUS)
        return;
    if (ANSWERS(nvml->cuda_version, &version))
        snprintf(cuda, sizeof cuda, "%d", version);
    cpf_add(message, "nvml-driver", driver);
    cpf_add(message, "nvml-cuda", cuda);
    for (unsigned index = 0; index < count; index++)
        add_gpu(message, nvml, index);
}

static void start_and_ask(struct cpf_message *message, const struct nvml *nvml) {
    int error = nvml->init();
    if (error != SUCCESS) {
        add_number(message, "nvml-error", error);
        return;
    }
    add_answers(message, nvml);
    /* NVML counts its users, so the shutdown leaves a caller that also uses it as it was. */
    nvml->shutdown();
}

char *cpf_ask_nvml(const char *path) {
    struct cpf_message message = cpf_new_message();
    void *library = cpf_borrow(path);
    if (library) {
        struct nvml nvml = functions_of(library);
        if (nvml.init && nvml.shutdown)
            start_and_ask(&message, &nvml);
        cpf_give_back(library);
    }
    return cpf_finish(&message);
}
