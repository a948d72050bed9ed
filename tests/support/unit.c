#include "tests/support/unit.h"

void assert_same_bytes(struct bytes actual, struct bytes wanted)
{
    assert_int_equal(actual.size, wanted.size);
    if (wanted.size != 0)
        assert_memory_equal(actual.data, wanted.data, wanted.size);
}
