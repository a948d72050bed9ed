/* What every unit test includes: cmocka, after the headers that it expects. */
#pragma once

#include "lib/base/arena.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Like assert_non_null, in a form that static analysis understands. */
#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fail_msg("%s", #condition);                                                                                \
            __builtin_unreachable();                                                                                   \
        }                                                                                                              \
    } while (0)

void assert_same_bytes(struct bytes actual, struct bytes wanted);
