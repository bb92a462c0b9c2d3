/* The clock, and the waits between tries while tasks or memory are short. */
#include <time.h>
#include <unistd.h>

#include "gate.h"

int64_t cpf_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * CPF_SECOND + now.tv_nsec;
}

/* Scrambles the clock. rand() would change the caller's sequence, and forked ranks would all draw alike. */
static uint32_t jitter(void) {
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((uint64_t)(cpf_now() + getpid()) * golden_ratio >> 32);
}

/* The ranks of a job start together, and each one's child lives for milliseconds. Sleeps of random length,
 * which grow, spread them out. */
bool cpf_back_off(struct cpf_backoff *backoff) {
    enum { FIRST_US = 50000, DOUBLINGS = 4, MIN_WAITS = 8, MIN_SECONDS = 3, REMEMBERED_SECONDS = 10 };
    /* A program's next calls don't each wait again for a shortage that has just proved lasting. */
    static _Atomic int64_t lasting_until;
    int64_t now = cpf_now();
    if (backoff->waits == 0 && now < lasting_until)
        return false;
    if (backoff->waits == 0)
        backoff->since = now;
    /* The count matters on a crowded machine, where a few tries can take all of the time. */
    if (backoff->waits >= MIN_WAITS && now - backoff->since >= MIN_SECONDS * CPF_SECOND) {
        lasting_until = now + REMEMBERED_SECONDS * CPF_SECOND;
        return false;
    }
    uint32_t longest = (uint32_t)FIRST_US << (backoff->waits < DOUBLINGS ? backoff->waits : DOUBLINGS);
    usleep(jitter() % longest);
    backoff->waits++;
    return true;
}
