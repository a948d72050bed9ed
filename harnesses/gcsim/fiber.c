#include "harnesses/gcsim/fiber.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <sys/mman.h>

/* As large as a main thread's, so that the loader's depth budgets hold here too. Only touched pages cost memory. */
enum { STACK_SIZE = 8 << 20, GUARD_SIZE = 64 << 10 };

/* Boost.Context's assembly routines have C linkage, but only a C++ header. */
struct transfer {
    void *context;
    void *data;
};
struct transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(struct transfer));

static void arrive(struct transfer transfer)
{
    struct fiber *self = transfer.data;
    self->resumer->context = transfer.context;
#if __has_feature(address_sanitizer)
    __sanitizer_finish_switch_fiber(self->fake_stack, &self->resumer->stack, &self->resumer->stack_size);
#endif
}

void fiber_switch(struct fiber *from, struct fiber *to)
{
    to->resumer = from;
#if __has_feature(address_sanitizer)
    __sanitizer_start_switch_fiber(&from->fake_stack, to->stack, to->stack_size);
#endif
    arrive(jump_fcontext(to->context, to));
}

/* A fiber never ends, so no frame is abandoned with its red zones still poisoned. */
static void enter(struct transfer transfer)
{
    struct fiber *self = transfer.data;
    arrive(transfer);
    for (;;)
        fiber_switch(self, self->body(self));
}

static struct fiber *go_back(struct fiber *self)
{
    return self->resumer;
}

void fiber_create(struct fiber *fiber, struct fiber *(*body)(struct fiber *self))
{
    uint8_t *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + GUARD_SIZE, STACK_SIZE, PROT_READ | PROT_WRITE) != 0)
        abort();
    uint8_t *stack = guard + GUARD_SIZE;
    *fiber = (struct fiber){.stack = stack, .stack_size = STACK_SIZE, .body = go_back};
    fiber->context = make_fcontext(stack + STACK_SIZE, STACK_SIZE, enter);
    /* One idle turn, so that the first input to use the fiber gets the same coverage as it would later. */
    struct fiber creator = {0};
    fiber_switch(&creator, fiber);
    fiber->resumer = NULL;
    fiber->body = body;
}

void fiber_destroy(struct fiber *fiber)
{
    munmap((uint8_t *)fiber->stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}
