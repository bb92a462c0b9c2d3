/* Acts out a script of words, for the property test of watching.
 *
 *     say TEXT           writes a line to standard output
 *     open FD FILE       puts a file on a descriptor, for appending
 *     write FD TEXT      writes a line to a descriptor, if that is open
 *     close-all          closes every descriptor past standard error
 *     load NAME          calls dlopen
 *     user ID            becomes another user, and then starts this program again
 *     exec               starts this program again, for the rest of the script
 *     fork N             has a child act out the next N words, and waits for it
 *     background N       the same, but the child begins only once $DOCTOR_ALIVE, a FIFO, has no writer
 *     exit STATUS
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *self;

static void start_again(char **rest) {
    rest[-1] = self;
    execv(self, rest - 1);
    abort();
}

static void wait_for_the_end(void) {
    char byte;
    int fifo = open(getenv("DOCTOR_ALIVE"), O_RDONLY | O_NONBLOCK);
    fcntl(fifo, F_SETFL, 0);
    while (read(fifo, &byte, 1) > 0) {
    }
    close(fifo);
}

/* Returns the words that this process goes on with. */
static char **branch(char **rest, int count, int is_background) {
    pid_t child = fork();
    if (child == 0) {
        rest[count] = NULL;
        if (is_background)
            wait_for_the_end();
        return rest;
    }
    int status;
    if (!is_background && waitpid(child, &status, 0) == child)
        dprintf(STDOUT_FILENO, "child %d\n", status);
    return rest + count;
}

static void open_on(int wanted, const char *path) {
    int fd = open(path, O_WRONLY | O_APPEND);
    if (fd != wanted && dup2(fd, wanted) == wanted)
        close(fd);
}

int main(int argc, char **argv) {
    self = argv[0];
    for (char **word = argv + 1; *word;) {
        const char *verb = *word++;
        if (!strcmp(verb, "say"))
            dprintf(STDOUT_FILENO, "%s\n", *word++);
        else if (!strcmp(verb, "open"))
            open_on(atoi(word[0]), word[1]), word += 2;
        else if (!strcmp(verb, "write"))
            dprintf(atoi(word[0]), "%s\n", word[1]), word += 2;
        else if (!strcmp(verb, "close-all"))
            for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
                close(fd);
        else if (!strcmp(verb, "load"))
            dprintf(STDOUT_FILENO, "loaded %d\n", dlopen(*word++, RTLD_NOW) != NULL);
        else if (!strcmp(verb, "user"))
            dprintf(STDOUT_FILENO, "user %d\n", setuid(atoi(*word++))), start_again(word);
        else if (!strcmp(verb, "exec"))
            start_again(word);
        else if (!strcmp(verb, "fork") || !strcmp(verb, "background"))
            word = branch(word + 1, atoi(*word), verb[0] == 'b');
        else
            return atoi(*word);
    }
    return 0;
}
