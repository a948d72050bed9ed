/* Picks the command. */
#include "cli/cli.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"fuzz", command_fuzz, "run a campaign against the compilers"},
    {"replay", command_replay, "run files, folders and repro archives again"},
    {"minimize", command_minimize, "shrink a failing assembly into a repro archive"},
    {"check", command_check, "say whether assemblies are valid, and which rules they break"},
    {"dump", command_dump, "list an assembly"},
    {"targets", command_targets, "show what can run here, and install the rest"},
    {"selftest", command_selftest, "hunt the planted faults"},
};

static void print_usage(void)
{
    puts("Usage: aotstress COMMAND [ARGUMENTS]\n");
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        printf("  %-9s %s\n", commands[index].name, commands[index].summary);
    puts("\nEach command answers --help.");
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return cli_fail("name a command; see `aotstress --help`");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage();
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("aotstress " AOTSTRESS_VERSION);
        return 0;
    }
    for (size_t index = 0; index < COUNT_OF(commands); index++) {
        if (strcmp(argv[1], commands[index].name) == 0) {
            g_autofree char *name = g_strconcat("aotstress ", argv[1], NULL);
            g_set_prgname(name);
            return commands[index].run(argc - 1, argv + 1);
        }
    }
    return cli_fail("there is no command '%s'; see `aotstress --help`", argv[1]);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_fail("cannot write the output: %s", g_strerror(errno));
    return status;
}
