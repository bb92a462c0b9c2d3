/* On Windows, Go starts with the DLL, and always answers in the caller's process. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "gate.h"

static void add_and_free(struct cpf_message *message, const char *key, char *value) {
    if (value)
        cpf_add(message, key, value);
    message->failed |= !value;
    free(value);
}

void cpf_describe_caller(struct cpf_message *message) {
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1)
        add_and_free(message, "env", cpf_narrow(entry));
    FreeEnvironmentStringsW(block);
    static const wchar_t anchor;
    HMODULE self;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &anchor, &self))
        add_and_free(message, "self", cpf_module_path(self));
}

char *cpf_resolve(char *request) { return cpf_answer(request); }

void cpf_print(const char *text) {
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
}
