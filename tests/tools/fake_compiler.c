/* Fails in the way that the first word of its input file names, for the tests of the runner. Any other file passes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

static volatile int sink;
static int *volatile nowhere;

/* NOLINTBEGIN(misc-no-recursion,clang-analyzer-*) */
FRAME static void pong(void);

FRAME static void ping(void)
{
    if (sink >= 0)
        pong();
    sink++;
}

FRAME static void pong(void)
{
    if (sink >= 0)
        ping();
    sink--;
}

FRAME static void spiral(void)
{
    if (sink >= 0)
        spiral();
    sink++;
}

FRAME static void write_nowhere(void)
{
    *nowhere = 1;
}

FRAME static void read_nowhere(void)
{
    sink = *nowhere;
}

FRAME static void step(void)
{
    sink++;
}

FRAME static void spin(void)
{
    for (;;) {
        step();
        for (int turn = 0; turn < 8; turn++)
            sink--;
    }
}

FRAME static void hoard(void)
{
    for (;;)
        nowhere = memset(malloc(1 << 20), 1, 1 << 20);
}

FRAME static void doze(void)
{
    for (;;)
        pause();
}

FRAME static void babble(void)
{
    for (int line = 0; line < 200000; line++)
        puts("a line that is repeated many times");
    exit(7);
}
/* NOLINTEND(misc-no-recursion,clang-analyzer-*) */

int main(int argc, char **argv)
{
    static const struct {
        const char *word;
        void (*act)(void);
    } acts[] = {{"ping", ping}, {"pong", pong},   {"spiral", spiral}, {"write", write_nowhere}, {"read", read_nowhere},
                {"spin", spin}, {"hoard", hoard}, {"doze", doze},     {"babble", babble}};
    char word[16] = "";
    FILE *file = argc < 2 ? NULL : fopen(argv[1], "r");
    if (file == NULL || fscanf(file, "%15s", word) != 1)
        return 2;
    fclose(file);
    for (size_t index = 0; index < sizeof acts / sizeof acts[0]; index++)
        if (strcmp(word, acts[index].word) == 0)
            acts[index].act();
    return 0;
}
