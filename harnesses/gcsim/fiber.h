/* Stacks that take turns on one OS thread, with AddressSanitizer told of each switch. */
#pragma once

#include "lib/base/bytes.h"

/* A zeroed fiber stands for the OS thread's own stack. A fiber must not move. */
struct fiber {
    void *context;
    const void *stack;
    size_t stack_size;
    void *fake_stack; /* AddressSanitizer's */
    struct fiber *resumer;
    /* Runs when the fiber is switched to, and returns the fiber to go on with. The next switch runs it again. */
    struct fiber *(*body)(struct fiber *self);
};

/* Maps a stack above a guard page. Aborts when the system has no memory left. */
void fiber_create(struct fiber *fiber, struct fiber *(*body)(struct fiber *self));

/* The fiber must not be within its body. */
void fiber_destroy(struct fiber *fiber);

/* `from` is the running fiber. Returns when another switches back to it. */
void fiber_switch(struct fiber *from, struct fiber *to);
