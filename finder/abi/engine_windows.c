/* On Windows, Go starts with the DLL, and always answers in the caller's process. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "gate.h"

enum { NO_DIALOGS = SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX };

static void add_and_free(struct cpf_message *message, const char *key, char *value) {
    if (value)
        cpf_add(message, key, value);
    message->failed |= !value;
    free(value);
}

static void add_environment(struct cpf_message *message) {
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1)
        add_and_free(message, "env", cpf_narrow(entry));
    FreeEnvironmentStringsW(block);
}

struct cpf_message cpf_with_caller(const char *request) {
    struct cpf_message message = cpf_copy_message(request);
    if (!cpf_flag(request, "own-env"))
        add_environment(&message);
    static const wchar_t anchor;
    HMODULE self;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &anchor, &self))
        add_and_free(&message, "self", cpf_module_path(self));
    return message;
}

/* As Go starts, it changes two settings of the whole process. It can't start before we are loaded. */
static UINT callers_error_mode;
static BOOL caller_has_no_boost;

__attribute__((constructor)) static void save_settings(void) {
    callers_error_mode = GetErrorMode();
    GetProcessPriorityBoost(GetCurrentProcess(), &caller_has_no_boost);
}

static void restore_settings(void) {
    static LONG restored;
    if (InterlockedExchange(&restored, 1))
        return;
    /* Any other mode is one that the caller has chosen since. */
    if (GetErrorMode() == (callers_error_mode | NO_DIALOGS | SEM_NOGPFAULTERRORBOX))
        SetErrorMode(callers_error_mode);
    SetProcessPriorityBoost(GetCurrentProcess(), caller_has_no_boost);
}

void cpf_wind_up(struct cpf_ongoing *ongoing) { (void)ongoing; /* There is no child, and no reading ahead. */ }

char *cpf_resolve(char *request, struct cpf_ongoing *ongoing) {
    (void)ongoing;
    DWORD mode;
    SetThreadErrorMode(NO_DIALOGS, &mode); /* PATH may name a drive that has no disk. */
    char *reply = cpf_answer_here(request);
    SetThreadErrorMode(mode, NULL);
    restore_settings();
    return reply;
}

char *cpf_probe_nvml(const char *request, const char *path, struct cpf_ongoing *ongoing) {
    (void)request;
    (void)ongoing;
    return cpf_ask_nvml(path);
}

/* ExitProcess waits for the loader's lock and then ends the other threads, so no load follows a destructor. */
void cpf_begin_loads(void) {}
void cpf_end_loads(void) {}
void cpf_watch_exit(void) {}

void cpf_print(const char *text) {
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
}
