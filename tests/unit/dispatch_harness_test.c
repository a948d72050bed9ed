/* The dispatch harness passes right answers and catches wrong ones. */
#include "corpora/seeds.h"
#include "harnesses/fuzz/oracles/dispatch.h"
#include "harnesses/fuzz/oracles/type_answers.h"
#include "tests/support/loaded.h"
#include "tests/support/oracles.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

TEST(the_seeds_pass_within_the_budget)
{
    size_t calls = 0;
    for (const struct embedded_file *seed = embedded_seeds; seed->name != NULL; seed++) {
        struct dispatch_totals totals = dispatch_check(loaded_core(), seed->contents);
        if (totals.loaded <= totals.failed || totals.exhausted)
            fail_msg("%s: %zu loaded, %zu failed", seed->name, totals.loaded, totals.failed);
        calls += totals.calls;
    }
    assert_true(calls > 100);
}

TEST(work_is_bounded)
{
    ARENA_SCOPED(arena);
    struct buffer text = {.arena = &arena};
    for (unsigned index = 0; index < 40; index++)
        buffer_format(&text, "struct T%u<T> { field T%u<!0[]> f; field T%u<!0[,]> g; }", index, index + 1, index + 1);
    buffer_text(&text, "struct T40<T> {}");
    assert_true(dispatch_check(loaded_core(), sketch_case(&arena, buffer_string(&text), NULL)).exhausted);
    assert_int_equal(dispatch_check(loaded_core(), BYTES("MZ")).loaded, 0);
}

enum mistake {
    OVERLAP,
    OVERFLOW,
    MISALIGNED,
    UNSEEN_REFERENCE,
    SHORT_TABLE,
    WRONG_CAST,
    WRONG_SIGNATURE,
    STRANGER,
    NO_BODY
};

static void answer_wrongly(const void *argument)
{
    ARENA_SCOPED(arena);
    struct loaded loaded =
        loaded_sketch(&arena,
                      "interface I {} class A { virtual void M(); } class Other { virtual void M(); }"
                      "class X : A { field object a; field int b; field int c; virtual void N(int); }",
                      NULL);
    const struct type *type = loaded_type(loaded, "X");
    struct layout layout = *type_layout(loaded.thread, type);
    struct placed_field *fields = arena_copy(&arena, layout.fields, layout.field_count * sizeof *fields);
    layout.fields = fields;
    struct method_table table = *type_method_table(loaded.thread, type);
    const struct method *method = loaded_method(loaded, "A", "M");
    struct call_target target = dispatch_call(loaded.thread, type, method);

    enum mistake mistake = *(const enum mistake *)argument;
    fields[2].offset = mistake == OVERLAP    ? fields[1].offset + 3
                       : mistake == OVERFLOW ? layout.size - 3
                                             : fields[2].offset;
    layout.references =
        (struct pointer_runs){&(struct pointer_run){mistake == MISALIGNED ? 4 : 0, 1}, mistake != UNSEEN_REFERENCE};
    table.slot_count -= mistake == SHORT_TABLE ? 2 : 0;
    if (mistake == WRONG_SIGNATURE || mistake == STRANGER)
        target.method = mistake == STRANGER ? loaded_method(loaded, "Other", "M") : loaded_method(loaded, "X", "N");
    target.outcome = mistake == NO_BODY ? CALL_NO_BODY : target.outcome;

    oracle_layout(loaded.thread, type, &layout);
    oracle_method_table(loaded.thread, type, &table);
    oracle_cast(loaded.thread, type, loaded_type(loaded, "I"), mistake == WRONG_CAST);
    oracle_call(loaded.thread, type, method, target);
}

TEST(wrong_answers_are_caught)
{
    static const char *const claims[] = {
        [OVERLAP] = "fields overlap only in an explicit layout",
        [OVERFLOW] = "a field lies inside the instance",
        [MISALIGNED] = "a reference is aligned",
        [UNSEEN_REFERENCE] = "the collector sees a field's references, and nothing else in it",
        [SHORT_TABLE] = "a derived table extends its base's",
        [WRONG_CAST] = "a cast agrees with the interface map",
        [WRONG_SIGNATURE] = "a resolved method fits its slot",
        [STRANGER] = "a resolved method is declared in the receiver's hierarchy",
        [NO_BODY] = "every class method of a type with instances has a body",
    };
    for (enum mistake mistake = 0; mistake < COUNT_OF(claims); mistake++)
        assert_oracle_fails(answer_wrongly, &mistake, claims[mistake]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seeds_pass_within_the_budget),
        cmocka_unit_test(work_is_bounded),
        cmocka_unit_test(wrong_answers_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
