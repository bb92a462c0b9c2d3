/* Starts the Go runtime, whose initialiser deferred.ld has kept from the loader. */
#define _GNU_SOURCE
#include <elf.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "gate.h"

typedef void initialiser(int argc, char **argv);

/* Weak, so that a build without the linker script links too. */
CPF_PRIVATE __attribute__((weak)) extern initialiser *cpf_go_init[], *cpf_go_init_end[];

bool cpf_go_is_deferred(void) { return (uintptr_t)cpf_go_init != (uintptr_t)cpf_go_init_end; }

void cpf_start_go(void) {
    /* Arguments, an environment and an auxiliary vector, laid out as the kernel does. The environment
     * is our own, because the user's GODEBUG or GOMEMLIMIT could be fatal. */
    static char *start[] = {
        "cudapathfinder", NULL,
        "GOMAXPROCS=1", "GOGC=400",
        "GODEBUG=asyncpreemptoff=1,containermaxprocs=0,updatemaxprocs=0,memprofilerate=0", NULL,
        (char *)AT_PAGESZ, NULL, (char *)AT_SYSINFO_EHDR, NULL, (char *)AT_NULL, NULL,
    };
    enum { PAGE_SIZE_SLOT = 7, VDSO_SLOT = 9 };
    start[PAGE_SIZE_SLOT] = (char *)sysconf(_SC_PAGESIZE);
    start[VDSO_SLOT] = (char *)getauxval(AT_SYSINFO_EHDR); /* Go then reads the clock with no system call. */
    for (initialiser **run = cpf_go_init; (uintptr_t)run < (uintptr_t)cpf_go_init_end; run++)
        (*run)(1, start);
    cpf_answer(NULL); /* It returns only once the runtime has started. */
}
