/* The type-load rules, the budgets, and that neither order nor threads change an answer. */
#include "tests/support/loaded.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

#include <pthread.h>

/* The first failure of the type X, or else of a member reference. */
static const struct load_failure *first_failure(struct loaded loaded)
{
    const struct load_failure *failure = type_load(loaded.thread, loaded_type(loaded, "X"));
    IMAGE_EACH (row, &loaded.app->lookup->image, TABLE_MEMBER_REF) {
        if (failure != NULL ||
            lookup_child(loaded.app->lookup, TABLE_GENERIC_PARAM, loaded_type(loaded, "X")->token).value != 0)
            break;
        if (member_ref_is_field(loaded.app->lookup, row))
            failure = field_from_token(loaded.thread, loaded.app, row, (struct generic_context){0}, &(struct field){0});
        else
            method_from_token(loaded.thread, loaded.app, row, (struct generic_context){0}, &failure);
    }
    return failure;
}

static const struct breach {
    enum load_rule rule;
    enum load_blame blame;
    const char *text, *library;
} breaches[] = {
#define OWN(rule, text)                                                                                                \
    {                                                                                                                  \
        LOAD_##rule, BLAME_OWN, text, NULL                                                                             \
    }
#define SKEW(rule, text, library)                                                                                      \
    {                                                                                                                  \
        LOAD_##rule, BLAME_SKEW, text, library                                                                         \
    }
    OWN(BAD_TOKEN, "class X : #0x02000099 {}"),
    OWN(BAD_SIGNATURE, "class X { field junk f; }"),
    OWN(BAD_VARIABLE, "class X<T> { field !1 f; }"),
    SKEW(MISSING_ASSEMBLY, "class X : [gone]A {}", NULL),
    SKEW(MISSING_ASSEMBLY, "class X { field value S f; } class S : [gone]System.ValueType {}", NULL),
    SKEW(MISSING_TYPE, "class X : [lib]A {}", ""),
    OWN(MISSING_TYPE, "class X : [app]A {}"),
    SKEW(MISSING_TYPE, "class X : [lib]A { virtual void M([lib]B); }", "class A { virtual void M([app]B); }"),
    OWN(MISSING_METHOD, "class X { void M(int); } use X::M void(int const);"),
    OWN(MISSING_METHOD, "class A { special void .ctor(); } class X : A {} use X::.ctor void();"),
    OWN(MISSING_METHOD, "class X {} use int[,]::Get int(int);"),
    SKEW(MISSING_METHOD, "class X : [lib]A {} use X::M void();", "class A {}"),
    OWN(MISSING_FIELD, "class A { field int f; } class X : A {} use X::f field int;"),
    SKEW(MISSING_FIELD, "class X {} use [lib]A::f field int;", "class A { field long f; }"),
    SKEW(FORWARDER_LOOP, "class X : [lib]A {} forward A to lib;", "forward A to app;"),
    OWN(FORWARDER_LOOP, "class X : [app]A {} forward A to app;"),
    OWN(NESTING_LOOP, "class X in Y {} class Y in X {}"),
    OWN(TYPE_SPEC_IN_SIGNATURE, "class G<T> {} class X : G<spec int> {}"),
    OWN(KIND_MISMATCH, "class A {} class X { field value A f; }"),
    SKEW(KIND_MISMATCH, "class X { field value [lib]A f; }", "class A {}"),
    OWN(ARGUMENT_COUNT, "class G<T> {} class X : G<int, int> {}"),
    OWN(ARGUMENT_COUNT, "class G<T> {} class X : G {}"),
    OWN(BAD_ARGUMENT, "class G<T> {} class X : G<int*> {}"),
    OWN(BAD_ELEMENT, "class G<T> {} class X : G<int&[]> {}"),
    OWN(CONSTRAINT, "class G<class T> {} class X : G<int> {}"),
    OWN(CONSTRAINT, "class G<struct T> {} class X<U> : G<!0> {}"),
    OWN(CONSTRAINT, "class G<new T> {} class X : G<X> {}"),
    OWN(CONSTRAINT, "interface I {} class G<T where I> {} class X : G<X> {}"),
    OWN(CONSTRAINT, "struct R byreflike {} class G<T> {} class X : G<R> {}"),
    SKEW(CONSTRAINT, "class X : [lib]G<int> {}", "class G<class T> {}"),
    OWN(CONSTRAINT_LOOP, "class X<T where !1, U where !0> {}"),
    OWN(VARIANCE_OWNER, "class X<+T> {}"),
    OWN(VARIANCE_POSITION, "interface X<+T> { abstract void M(!0); }"),
    SKEW(VARIANCE_POSITION, "interface X<+T> implements [lib]I<!0> {}", "interface I<T> {}"),
    OWN(INHERITANCE_LOOP, "class X : X {}"),
    OWN(INHERITANCE_LOOP, "class X implements I {} interface I implements J {} interface J implements I {}"),
    SKEW(INHERITANCE_LOOP, "class X : [lib]A {}", "class A : [app]X {}"),
    OWN(EXPANDING_GENERIC, "class G<T> {} class X<T> : G<X<X<!0>>> {}"),
    OWN(NO_BASE, "class X : nothing {}"),
    OWN(BAD_BASE, "class X : int[] {}"),
    OWN(BAD_BASE, "class X : System.Array {}"),
    OWN(FINAL_OVERRIDDEN, "class A { newslot void M(); } class B : A { final void M() overrides A::M; } class X : B { "
                          "virtual void M(); }"),
    OWN(BAD_BASE, "interface X : System.Object {}"),
    OWN(SEALED_BASE, "sealed class A {} class X : A {}"),
    SKEW(SEALED_BASE, "class X : [lib]A {}", "sealed class A {}"),
    OWN(INTERFACE_BASE, "interface I {} class X : I {}"),
    OWN(NOT_AN_INTERFACE, "class A {} class X implements A {}"),
    OWN(INTERFACES_COINCIDE, "interface I<T> {} class G<T> implements I<!0>, I<int> {} class X : G<int> {}"),
    OWN(INACCESSIBLE, "class A {} private class B in A {} class X : B {}"),
    OWN(INACCESSIBLE, "class A { private strict virtual void M(); } class X : A { virtual void M(); }"),
    SKEW(INACCESSIBLE, "class X : [lib]A {}", "private class A {}"),
    OWN(BAD_TYPE_FLAGS, "concrete X {}"),
    OWN(BAD_ENUM, "enum X { field string value__; }"),
    OWN(BAD_DELEGATE, "sealed class X : System.MulticastDelegate {}"),
    OWN(BAD_METHOD, "class X { static virtual void M(); }"),
    OWN(BAD_METHOD, "class X { special int .ctor(); }"),
    OWN(BAD_FIELD, "interface X { field int f; }"),
    OWN(ABSTRACT_IN_CONCRETE, "class X { abstract void M(); }"),
    OWN(UNIMPLEMENTED, "abstract class A { abstract void M(); } class X : A { newslot void M(); }"),
    OWN(UNIMPLEMENTED, "interface I { abstract void M(); } class X implements I { private virtual void M(); }"),
    OWN(UNIMPLEMENTED, "interface I { static abstract void M(); } class X implements I { static void M(); }"),
    SKEW(UNIMPLEMENTED, "interface I { abstract void M(); } class X : [lib]A implements I {}", "class A {}"),
    OWN(FINAL_OVERRIDDEN, "class A { final void M(); } class X : A { virtual void M(); }"),
    SKEW(FINAL_OVERRIDDEN, "class X : [lib]A { virtual void N() overrides [lib]A::M; }", "class A { final void M(); }"),
    OWN(ACCESS_REDUCED, "class A { virtual void M(); } class X : A { private virtual void M(); }"),
    OWN(STRICTER_CONSTRAINTS, "class A { virtual void M<T>(); } class X : A { virtual void M<class T>(); }"),
    OWN(STRICTER_CONSTRAINTS,
        "interface I { abstract void M<T>(); } class X implements I { virtual void M<T where I>(); }"),
    OWN(OVERRIDE_BODY, "class A { virtual void M(); } class X : A { void N() overrides A::M; }"),
    OWN(OVERRIDE_DECLARATION, "interface I { abstract void M(); } class X { virtual void N() overrides I::M; }"),
    OWN(OVERRIDE_SIGNATURE, "class A { virtual void M(); } class X : A { virtual void N(int) overrides A::M void(); }"),
    OWN(OVERRIDE_TWICE, "class A { virtual void M(); } class X : A { virtual void N() overrides A::M; virtual void O() "
                        "overrides A::M; }"),
    OWN(COVARIANT_RETURN, "class A { virtual object M(); } class X : A { newslot int N() overrides A::M object(); }"),
    OWN(CONTAINS_ITSELF, "struct X { field W<X> f; } struct W<T> { field !0 f; }"),
    OWN(CONTAINS_ITSELF, "struct X<T> { field X<!0[]> f; }"),
    OWN(CONTAINS_ITSELF, "struct E<T> {} struct X { field E<Y> f; } struct Y { field E<X> f; }"),
    OWN(CONTAINS_ITSELF, "struct S { field S f; } class X<T where S> {}"),
    OWN(BYREF_LIKE_FIELD, "struct X { field int& f; }"),
    SKEW(BYREF_LIKE_FIELD, "class X { field value [lib]R f; }", "struct R byreflike {}"),
    OWN(BAD_LAYOUT, "class A {} sequential class X : A {}"),
    OWN(BAD_LAYOUT, "explicit class X<T> {}"),
    OWN(BAD_PACKING, "sequential class X pack 3 {}"),
    OWN(MISSING_OFFSET, "explicit class X { field int f; }"),
    OWN(MISPLACED_REFERENCE, "explicit class X { field object f at 4; }"),
    OWN(MISPLACED_REFERENCE, "struct S { field object f; } explicit class X { field S f at 0; field byte g at 7; }"),
    OWN(BAD_INLINE_ARRAY, "struct X inline 2 { field int f; field int g; }"),
    OWN(TOO_LARGE, "struct X inline 0x7FFFFFFF { field long f; }"),
    {LOAD_TOO_DEEP, BLAME_BUDGET,
     "struct E<T> {} struct X<T> { static field E<X<!0[]>> f; static field E<X<E<!0>>> g; }", NULL},
};

TEST(each_breach_gives_its_rule_and_blame)
{
    /* These two have tests of their own. */
    bool covered[LOAD_RULE_COUNT] = {[LOAD_MISSING_CORE_TYPE] = true, [LOAD_OUT_OF_WORK] = true};
    for (const struct breach *breach = breaches; breach < breaches + COUNT_OF(breaches); breach++) {
        ARENA_SCOPED(arena);
        const struct load_failure *failure = first_failure(loaded_sketch(&arena, breach->text, breach->library));
        if (failure == NULL || failure->rule != breach->rule || failure->blame != breach->blame)
            fail_msg("%s: %s, blame %d", breach->text, failure == NULL ? "loads" : load_rules[failure->rule].name,
                     failure == NULL ? 0 : (int)failure->blame);
        REQUIRE(failure != NULL);
        assert_true(failure->blame == BLAME_BUDGET || image_has(&failure->assembly->lookup->image, failure->token));
        covered[breach->rule] = true;
    }
    for (size_t rule = 0; rule < LOAD_RULE_COUNT; rule++)
        if (!covered[rule])
            fail_msg("nothing breaks %s", load_rules[rule].name);
}

TEST(what_is_odd_but_legal_loads)
{
    static const char *const sketches[][2] = {
        {"class G<T> {} class X : G<X> {}", NULL},
        {"class X : System.ValueType {}", NULL},
        {"sequential class X<T> pack 3 {}", NULL},
        {"struct X { static field X f; }", NULL},
        {"struct E<T> {} struct X { field E<X> f; }", NULL},
        {"interface I<class T> {} struct X implements I<X> {}", NULL},
        {"interface I<T where I<!0>> {} class X implements I<X> {}", NULL},
        {"class G<T> {} class X<T> : G<X<!0>[]> { field X<X<!0>> f; }", NULL},
        {"class X { field [gone]A f; virtual void M([gone]A); }", NULL},
        {"class A { final void M(int); } class X : A { virtual void M(int const); }", NULL},
        {"interface I<T> {} class A<T> implements I<!0> {} class X : A<int> implements I<int> {}", NULL},
        {"class G<class new T> {} class X : G<X> { special void .ctor(); }", NULL},
        {"class A<T> { void M(!0); } class X : A<int> {} use X::M void(int); use A<int>::M void(!0);", NULL},
        {"class X {} use int[,]::Set void(int, int, int); use X[][]::.ctor void(int, int);", NULL},
        {"explicit class X { field object f at 0; field string g at 0; }", NULL},
        {"class X : [lib]A {} class A {}", "forward A to app;"},
    };
    for (size_t index = 0; index < COUNT_OF(sketches); index++) {
        ARENA_SCOPED(arena);
        const struct load_failure *failure =
            first_failure(loaded_sketch(&arena, sketches[index][0], sketches[index][1]));
        if (failure != NULL)
            fail_msg("%s: %s", sketches[index][0], load_rules[failure->rule].name);
    }
}

TEST(without_a_core_library_built_in_types_are_missing)
{
    ARENA_SCOPED(arena);
    struct loader_thread thread = {loader_create(&arena, (struct loader_options){0}),
                                   &(struct sync_thread){.arena = &arena}, LOADER_WORK};
    const struct load_failure *failure = type_load(&thread, type_builtin(&thread, ELEMENT_I4));
    REQUIRE(failure != NULL);
    assert_int_equal(failure->rule, LOAD_MISSING_CORE_TYPE);
    assert_int_equal(failure->blame, BLAME_SKEW);
}

/* The types T0 to T`count`, where `link` makes each from its own number and, twice, the next. */
static const char *chain(struct arena *arena, const char *link, const char *last, unsigned count)
{
    struct buffer text = {.arena = arena};
    for (unsigned index = 0; index < count; index++)
        buffer_format(&text, link, index, index + 1, index + 1);
    buffer_format(&text, last, count);
    return buffer_string(&text);
}

TEST(runaway_growth_spends_the_budget_and_spoils_nothing)
{
    ARENA_SCOPED(arena);
    const char *text =
        chain(&arena, "struct T%u<T> { field T%u<!0[]> f; field T%u<!0[,]> g; }", "struct T%u<T> {}", 11);
    struct loaded loaded = loaded_sketch(&arena, text, NULL);
    for (uint64_t work = 1; work < 3000; work += work / 8 + 1) {
        loaded.thread->work = work;
        const struct load_failure *failure = type_load(loaded.thread, loaded_type(loaded, "T0<int>"));
        assert_true(failure != NULL && failure->rule == LOAD_OUT_OF_WORK && failure->blame == BLAME_BUDGET);
    }
    loaded.thread->work = LOADER_WORK;
    assert_null(type_load(loaded.thread, loaded_type(loaded, "T0<int>")));
    assert_int_equal(type_layout(loaded.thread, loaded_type(loaded, "T0<int>"))->size, 1 << 11);
}

static void *load_deep_types(void *unused)
{
    ARENA_SCOPED(arena);
    struct loaded loaded = loaded_sketch(&arena, chain(&arena, "class T%u : T%u {}", "class T%u {}", 3000), NULL);
    assert_null(type_load(loaded.thread, loaded_type(loaded, "T0")));
    loaded =
        loaded_sketch(&arena, chain(&arena, "struct T%u { field T%u f; }", "struct T%u { field T7 f; }", 3000), NULL);
    assert_int_equal(type_load(loaded.thread, loaded_type(loaded, "T0"))->rule, LOAD_CONTAINS_ITSELF);

    /* Each step of this cast asks a larger question. */
    loaded = loaded_sketch(&arena, "interface N<-T> {} class C<T> implements N<N<C<C<!0>>>> {}", NULL);
    assert_false(type_casts_to(loaded.thread, loaded_type(loaded, "C<int>"), loaded_type(loaded, "N<C<int>>")));

    /* The deepest signature that parses, at the end of a long chain of questions that a cast asks. */
    struct buffer text = {.arena = &arena};
    buffer_text(&text, "interface I {} class G<T> {} class Deep : ");
    for (unsigned depth = 0; depth < 2 * (SIGNATURE_DEPTH_LIMIT - 1); depth++)
        buffer_text(&text, depth < SIGNATURE_DEPTH_LIMIT - 1    ? "G<"
                           : depth == SIGNATURE_DEPTH_LIMIT - 1 ? "int>"
                                                                : ">");
    buffer_text(&text, " {} interface N<+T> {}");
    buffer_text(&text, chain(&arena, "interface T%u implements N<T%u> {}", "interface T%u implements N<Deep> {}", 60));
    loaded = loaded_sketch(&arena, buffer_string(&text), NULL);
    const struct type *target = loaded_type(loaded, "I");
    for (unsigned depth = 0; depth <= 60; depth++)
        target = type_instantiate(loaded.thread, loaded_type(loaded, "N"), (struct type_list){&target, 1});
    assert_false(type_casts_to(loaded.thread, loaded_type(loaded, "T0"), target));
    assert_int_equal(type_load(loaded.thread, loaded_type(loaded, "Deep"))->rule, LOAD_TOO_DEEP);
    return unused;
}

TEST(long_chains_fit_a_small_stack)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 192 << 10);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, load_deep_types, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

TEST(a_loop_has_one_culprit_wherever_it_is_entered)
{
    static const char *const names[] = {"A", "B", "C", "Tail"};
    for (size_t first = 0; first < COUNT_OF(names); first++) {
        ARENA_SCOPED(arena);
        struct loaded loaded =
            loaded_sketch(&arena, "class Tail : C {} class A : B {} class B : C {} class C : A {}", NULL);
        for (size_t step = 0; step < COUNT_OF(names); step++) {
            const struct load_failure *failure =
                type_load(loaded.thread, loaded_type(loaded, names[(first + step) % COUNT_OF(names)]));
            assert_int_equal(failure->token.value, loaded_type(loaded, "A")->token.value);
        }
    }
}

enum { THREADS = 4, RACED_TYPES = 200 };

struct racer {
    struct loaded loaded;
    struct arena arena;
    pthread_barrier_t *start;
    const void *seen[RACED_TYPES][3];
};

static void *race(void *argument)
{
    struct racer *racer = argument;
    struct loader_thread thread = {racer->loaded.thread->loader, &(struct sync_thread){.arena = &racer->arena},
                                   LOADER_WORK};
    struct loaded loaded = {&racer->arena, &thread, racer->loaded.app};
    pthread_barrier_wait(racer->start);
    for (unsigned index = 0; index < RACED_TYPES; index++) {
        const struct type *type = loaded_type(loaded, arena_format(loaded.arena, "T%u<string>", index));
        racer->seen[index][0] = type_layout(&thread, type);
        racer->seen[index][1] = type_method_table(&thread, type);
        racer->seen[index][2] = dispatch_call(&thread, type, loaded_method(loaded, "I<object>", "M")).method;
    }
    return NULL;
}

TEST(threads_share_one_answer)
{
    ARENA_SCOPED(arena);
    const char *text =
        chain(&arena, "class T%u<T> : T%u<!0> { field T%u<!0> f; virtual !0 M(); }",
              "class T%u<T> implements I<!0> { virtual !0 M(); } interface I<+T> { abstract !0 M(); }", RACED_TYPES);
    struct loaded loaded = loaded_sketch(&arena, text, NULL);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    struct racer *racers = ARENA_ARRAY(&arena, struct racer, THREADS);
    pthread_t threads[THREADS];
    for (size_t index = 0; index < THREADS; index++) {
        racers[index] = (struct racer){.loaded = loaded, .start = &start};
        assert_int_equal(pthread_create(&threads[index], NULL, race, &racers[index]), 0);
    }
    for (size_t index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    assert_ptr_equal(racers[0].seen[5][2], loaded_method(loaded, "T5<string>", "M"));
    for (size_t index = 0; index < THREADS; index++)
        assert_memory_equal(racers[index].seen, racers[0].seen, sizeof racers[0].seen);
    for (size_t index = 0; index < THREADS; index++)
        arena_release(&racers[index].arena);
    pthread_barrier_destroy(&start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_breach_gives_its_rule_and_blame),
        cmocka_unit_test(what_is_odd_but_legal_loads),
        cmocka_unit_test(without_a_core_library_built_in_types_are_missing),
        cmocka_unit_test(runaway_growth_spends_the_budget_and_spoils_nothing),
        cmocka_unit_test(long_chains_fit_a_small_stack),
        cmocka_unit_test(a_loop_has_one_culprit_wherever_it_is_entered),
        cmocka_unit_test(threads_share_one_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
