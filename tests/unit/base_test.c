#include "tests/support/unit.h"

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"
#include "lib/base/map.h"
#include "lib/base/rng.h"
#include "lib/base/text.h"

TEST(compressed_integers_match_the_examples_of_the_standard)
{
    const struct {
        struct bytes encoded;
        uint32_t plain;
        int32_t with_sign;
    } examples[] = {
        {BYTES("\x06"), 6, 3},
        {BYTES("\x7B"), 0x7B, -3},
        {BYTES("\x80\x80"), 0x80, 64},
        {BYTES("\x01"), 1, -64},
        {BYTES("\xC0\x00\x40\x00"), 0x4000, 8192},
        {BYTES("\x80\x01"), 1, -8192},
        {BYTES("\xDF\xFF\xFF\xFE"), 0x1FFFFFFE, 268435455},
        {BYTES("\xC0\x00\x00\x01"), 1, -268435456},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        struct cursor first = cursor_at(examples[index].encoded, 0), second = first;
        assert_int_equal(cursor_compressed(&first), examples[index].plain);
        assert_int_equal(cursor_compressed_signed(&second), examples[index].with_sign);
        assert_false(first.failed);
        assert_int_equal(cursor_left(&first), 0);
    }
}

TEST(compressed_integers_come_back_as_written)
{
    ARENA_SCOPED(arena);
    struct rng rng = {1};
    for (int round = 0; round < 5000; round++) {
        uint32_t value = (uint32_t)rng_next(&rng) >> (3 + rng_below(&rng, 29));
        struct buffer out = {.arena = &arena};
        buffer_compressed(&out, value);
        struct cursor cursor = cursor_at(buffer_bytes(&out), 0);
        assert_int_equal(cursor_compressed(&cursor), value);
        assert_int_equal(cursor.offset, out.size);
    }
}

TEST(a_cursor_stays_failed_once_it_has_run_out)
{
    struct cursor cursor = cursor_at(BYTES("abc"), 0);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
    cursor = cursor_at(BYTES("abc"), 0);
    assert_null(cursor_terminated(&cursor).data);
    cursor = cursor_at(BYTES("\xE0\0\0\0"), 0);
    assert_int_equal(cursor_compressed(&cursor), 0);
    assert_true(cursor.failed);
    assert_true(cursor_at(BYTES("abc"), 4).failed);
    assert_null(bytes_slice(BYTES("abc"), 2, SIZE_MAX).data);
}

TEST(a_map_tells_keys_and_tags_apart_as_it_grows)
{
    ARENA_SCOPED(arena);
    struct map map = {.arena = &arena};
    for (unsigned number = 1; number <= 3000; number++)
        *map_slot(&map, bytes_of(arena_format(&arena, "%u", number / 3)), number % 3) = number;
    assert_int_equal(map.count, 3000);
    for (unsigned number = 1; number <= 3000; number++)
        assert_int_equal(map_get(&map, bytes_of(arena_format(&arena, "%u", number / 3)), number % 3), number);
    assert_int_equal(map_get(&map, BYTES("1"), 3), 0);
}

TEST(formatting_appends_texts_of_any_length)
{
    ARENA_SCOPED(arena);
    struct buffer out = {.arena = &arena};
    for (int width = 120; width < 135; width++) {
        out.size = 0;
        buffer_format(&out, "%*d", width, 7);
        buffer_text(&out, "!");
        assert_int_equal(strlen(buffer_string(&out)), width + 1);
        assert_string_equal(buffer_string(&out) + width - 1, "7!");
    }
}

TEST(hostile_text_is_escaped_and_ordinary_text_is_not)
{
    ARENA_SCOPED(arena);
    assert_string_equal(text_line(&arena, BYTES("caf\xC3\xA9 \xF0\x9F\x99\x82")), "caf\xC3\xA9 \xF0\x9F\x99\x82");
    assert_string_equal(text_line(&arena, BYTES("\x1B[2J\r\n\0")), "\\x1B[2J\\x0D\\x0A\\x00");
    assert_string_equal(text_block(&arena, BYTES("a\n\tb\r")), "a\n\tb\\x0D");
    assert_string_equal(text_line(&arena, BYTES("\xC0\xAF\xED\xA0\x80\xFF\xE2")),
                        "\\xC0\\xAF\\xED\\xA0\\x80\\xFF\\xE2");
    assert_string_equal(text_line(&arena, BYTES("\xC2\x9B\xE2\x80\xAE")), "\\xC2\\x9B\\xE2\\x80\\xAE"); // NOLINT
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_integers_match_the_examples_of_the_standard),
        cmocka_unit_test(compressed_integers_come_back_as_written),
        cmocka_unit_test(a_cursor_stays_failed_once_it_has_run_out),
        cmocka_unit_test(a_map_tells_keys_and_tags_apart_as_it_grows),
        cmocka_unit_test(formatting_appends_texts_of_any_length),
        cmocka_unit_test(hostile_text_is_escaped_and_ordinary_text_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
