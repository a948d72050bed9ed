/* The `tables` harness: metadata lookups, the checker, the listing and the writer, on any bytes. */
#include "harnesses/fuzz/oracles/lookups.h"
#include "harnesses/fuzz/oracles/oracle.h"
#include "harnesses/fuzz/oracles/rewrite.h"
#include "lib/case/case.h"
#include "lib/metadata/listing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ARENA_SCOPED(arena);
    struct test_case test_case;
    struct error error = {0};
    if (!case_decode(&arena, (struct bytes){data, size}, &test_case, NULL))
        return 0;
    const struct lookup *lookup = lookup_open(&arena, test_case.assembly.contents, &error);
    if (lookup == NULL) {
        ORACLE(error.reason != NULL, "a file is refused with a reason");
        return 0;
    }
    oracle_lookups(lookup);
    oracle_rewrite(&arena, lookup, check_alone(&arena, lookup).case_class);
    listing_write(&(struct buffer){.arena = &arena}, lookup);
    return 0;
}
