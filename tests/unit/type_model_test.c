/* Calls, casts and layouts. */
#include "tests/support/loaded.h"
#include "tests/support/unit.h"

/* `wanted` is the target as Type::Method, or the name of another outcome. */
static void assert_call(struct loaded loaded, const char *receiver, const char *owner, const char *name,
                        const char *wanted)
{
    static const char *const outcomes[] = {[CALL_UNRELATED] = "unrelated",
                                           [CALL_NO_BODY] = "no body",
                                           [CALL_AMBIGUOUS] = "ambiguous",
                                           [CALL_ARRAY_STUB] = "array stub",
                                           [CALL_FAILED] = "failed"};
    struct call_target target =
        dispatch_call(loaded.thread, loaded_type(loaded, receiver), loaded_method(loaded, owner, name));
    assert_string_equal(target.outcome != CALL_RESOLVED
                            ? outcomes[target.outcome]
                            : arena_format(loaded.arena, "%s::%s", type_name(loaded.arena, target.method->owner),
                                           arena_string(loaded.arena, target.method->name)),
                        wanted);
}

#define SKETCH(text)                                                                                                   \
    ARENA_SCOPED(arena);                                                                                               \
    struct loaded loaded = loaded_sketch(&arena, text, NULL)

TEST(newslot_hides_and_a_name_overrides_the_nearest)
{
    SKETCH("class A { virtual void M(); } class B : A { newslot void M(); } class C : B { virtual void M(); }");
    assert_call(loaded, "C", "A", "M", "A::M");
    assert_call(loaded, "C", "B", "M", "C::M");
    assert_call(loaded, "A", "B", "M", "unrelated");
}

TEST(signatures_that_coincide_keep_their_slots)
{
    SKETCH("class A<T> { virtual void M(!0); virtual void M(string); } class B<T> : A<!0> { virtual void M(string); }"
           "class C : A<string> { virtual void M(string); }");
    assert_call(loaded, "B<string>", "A<string>", "M", "A<System.String>::M");
    assert_call(loaded, "C", "A<string>", "M", "A<System.String>::M");
}

TEST(a_method_impl_follows_overrides_of_its_body)
{
    SKETCH("class A { virtual void M(); } class B : A { newslot void N() overrides A::M; }"
           "class C : B { virtual void N(); } class D : C { virtual void M(); }");
    assert_call(loaded, "C", "A", "M", "C::N");
    assert_call(loaded, "D", "A", "M", "D::M");
    assert_call(loaded, "D", "B", "N", "C::N");
}

TEST(preserved_slots_stay_joined)
{
    SKETCH("class A { virtual object M(); } class B : A { newslot A N() preserving overrides A::M object(); }"
           "class C : B { newslot B O() overrides A::M object(); }");
    assert_call(loaded, "C", "B", "N", "C::O");
}

TEST(only_listing_an_interface_again_maps_it_again)
{
    SKETCH(
        "interface I { abstract void M(); } class A implements I { virtual void M(); }"
        "class B : A { newslot void M(); } class C : A implements I { newslot void M(); } class D : B implements I {}");
    assert_call(loaded, "B", "I", "M", "A::M");
    assert_call(loaded, "C", "I", "M", "C::M");
    assert_call(loaded, "D", "I", "M", "A::M");
}

TEST(variance_on_a_derived_class_beats_an_exact_base)
{
    SKETCH("interface I<+T> { abstract !0 M(); } class A implements I<object> { virtual object M(); }"
           "class B : A implements I<string> { virtual string M(); }");
    assert_call(loaded, "B", "I<object>", "M", "B::M");
}

TEST(the_most_specific_default_wins)
{
    SKETCH("interface I { newslot void M(); } interface J implements I { final void N() overrides I::M; }"
           "interface K implements I { final abstract void O() overrides I::M; }"
           "class A implements I {} class B implements I, J {} class C implements K {} class D implements J, K {}"
           "class E : D implements I { virtual void M(); }");
    assert_call(loaded, "A", "I", "M", "I::M");
    assert_call(loaded, "B", "I", "M", "J::N");
    assert_call(loaded, "C", "I", "M", "no body");
    assert_call(loaded, "D", "I", "M", "ambiguous");
    assert_call(loaded, "E", "I", "M", "E::M");
}

TEST(static_virtuals_bind_only_through_method_impls)
{
    SKETCH("interface I<+T> { static virtual void M(); } class A implements I<string> { static void M(); }"
           "class B : A { static void N() overrides I<string>::M; } class C : B {}");
    assert_call(loaded, "A", "I<string>", "M", "I<System.String>::M");
    assert_call(loaded, "C", "I<object>", "M", "B::N");
}

TEST(a_generic_virtual_keeps_its_arguments)
{
    SKETCH("class A { virtual !!0 M<T>(); } class B<U> : A { virtual !!0 M<T>(); }");
    struct type_list arguments = {&(const struct type *){loaded_type(loaded, "int")}, 1};
    const struct method *called = method_instantiate(loaded.thread, loaded_method(loaded, "A", "M"), arguments);
    const struct method *body = dispatch_call(loaded.thread, loaded_type(loaded, "B<A>"), called).method;
    assert_ptr_equal(body, method_instantiate(loaded.thread, loaded_method(loaded, "B<A>", "M"), arguments));
    assert_string_equal(type_name(&arena, method_signature(loaded.thread, body)), "System.Int32()");
}

TEST(casts_follow_variance_and_array_rules)
{
    SKETCH("interface Out<+T> {} interface In<-T> {} class A {} class B : A implements In<In<B>> {} enum E { field int "
           "value__; }");
    static const struct {
        const char *from, *to;
        bool casts;
    } cases[] = {
        {"Out<B>", "Out<A>", true},         {"Out<A>", "Out<B>", false},  {"In<A>", "In<B>", true},
        {"Out<int>", "Out<object>", false}, {"B", "In<B>", false},        {"B[]", "A[]", true},
        {"int[]", "object[]", false},       {"E[]", "uint[]", true},      {"B[]", "IList`1<A>", true},
        {"int[]", "IList`1<uint>", true},   {"A[]", "IList`1<B>", false}, {"In<A>", "object", true},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        if (type_casts_to(loaded.thread, loaded_type(loaded, cases[index].from),
                          loaded_type(loaded, cases[index].to)) != cases[index].casts)
            fail_msg("%s to %s", cases[index].from, cases[index].to);
    assert_call(loaded, "B[]", "IList`1<A>", "get_Item", "array stub");
}

/* `wanted` is the size, the offsets, and each run of references as offset*count. */
static void assert_layout(const char *text, const char *wanted)
{
    SKETCH(text);
    const struct layout *layout = type_layout(loaded.thread, loaded_type(loaded, "X"));
    struct buffer out = {.arena = &arena};
    buffer_format(&out, "%u:", layout->size);
    for (uint32_t index = 0; index < layout->field_count; index++)
        buffer_format(&out, " %u", layout->fields[index].offset);
    for (uint32_t index = 0; index < layout->references.count; index++)
        buffer_format(&out, " %u*%u", layout->references.items[index].offset, layout->references.items[index].count);
    assert_string_equal(buffer_string(&out), wanted);
}

TEST(fields_are_placed)
{
    assert_layout("struct X {}", "1:");
    assert_layout("sequential struct X { field byte a; field long b; field short c; }", "24: 0 8 16");
    assert_layout("sequential struct X pack 2 { field byte a; field long b; }", "10: 0 2");
    assert_layout("sequential struct X size 13 { field long a; }", "13: 0");
    assert_layout("sequential struct X { field byte a; field object b; field int c; }", "16: 12 0 8 0*1");
    assert_layout("sequential struct X { field byte a; field value System.Int128 b; }", "32: 0 16");
    assert_layout("class A { field byte a; } class X : A { field long b; field short c; field byte d; }", "16: 8 2 1");
    assert_layout("explicit struct X { field object a at 8; field byte b at 16; }", "24: 8 16 8*1");
    assert_layout("sequential class A { field int a; } explicit class X : A { field int b at 0; }", "12: 8");
    assert_layout("struct X inline 1000 { field object a; }", "8000: 0 0*1000");
    assert_layout("struct P<T> { field !0 a; field int b; } struct X inline 2 { field P<string> a; }",
                  "32: 0 0*1 16*1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(newslot_hides_and_a_name_overrides_the_nearest),
        cmocka_unit_test(signatures_that_coincide_keep_their_slots),
        cmocka_unit_test(a_method_impl_follows_overrides_of_its_body),
        cmocka_unit_test(preserved_slots_stay_joined),
        cmocka_unit_test(only_listing_an_interface_again_maps_it_again),
        cmocka_unit_test(variance_on_a_derived_class_beats_an_exact_base),
        cmocka_unit_test(the_most_specific_default_wins),
        cmocka_unit_test(static_virtuals_bind_only_through_method_impls),
        cmocka_unit_test(a_generic_virtual_keeps_its_arguments),
        cmocka_unit_test(casts_follow_variance_and_array_rules),
        cmocka_unit_test(fields_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
