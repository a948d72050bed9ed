#include "tests/support/oracles.h"

#include "tests/support/unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void assert_oracle_fails(void (*action)(const void *argument), const void *argument, const char *claim)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(ends[1], STDERR_FILENO);
        action(argument);
        _exit(0);
    }
    close(ends[1]);
    char line[256] = "";
    FILE *output = fdopen(ends[0], "r");
    REQUIRE(output != NULL);
    bool printed = fgets(line, sizeof line, output) != NULL;
    fclose(output);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    ARENA_SCOPED(arena);
    assert_string_equal(printed ? line : "(nothing)", arena_format(&arena, "oracle: %s\n", claim));
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}
