#include "lib/metadata/listing/printer.h"

#include <stdarg.h>
#include <stdio.h>

bool printer_spend(struct printer *printer, size_t cost)
{
    printer->budget -= size_min(cost, printer->budget);
    return printer->budget != 0;
}

bool printer_next(struct printer *printer, struct span_walk *walk, struct token *row)
{
    if (walk->next == walk->rows.count || !printer_spend(printer, 1))
        return false;
    *row = span_at(walk->rows, walk->next++);
    return true;
}

void printer_flush(struct printer *printer)
{
    printer->sink(printer->context, (struct bytes){printer->text, printer->pending});
    printer->pending = 0;
}

bool printer_has_shown(const struct printer *printer, struct token row)
{
    return image_has(printer->image, row) && printer->shown[token_table(row)][token_row(row) - 1];
}

bool printer_claim(struct printer *printer, struct token row)
{
    if (printer->raw || !image_has(printer->image, row) || printer_has_shown(printer, row))
        return false;
    return printer->shown[token_table(row)][token_row(row) - 1] = true;
}

struct token printer_claim_child(struct printer *printer, enum table table, struct token parent)
{
    struct token child = lookup_child(printer->lookup, table, parent);
    printer_claim(printer, child);
    return child;
}

bool printer_has_child(const struct printer *printer, enum table table, struct token parent)
{
    return lookup_children(printer->lookup, table, parent).count != 0;
}

struct bytes printer_item(struct printer *printer, struct token row, enum column column)
{
    if (printer->budget == 0)
        return BYTES("");
    struct bytes item = image_heap_item(printer->image, row, column);
    /* A string without an end was searched to the end of its heap. */
    bool searched = item.data == NULL && schema_column(column)->kind == COLUMN_STRING;
    printer_spend(printer, searched ? bytes_from(printer->image->strings, image_cell(printer->image, row, column)).size
                                    : item.size);
    return item;
}

void print_bytes(struct printer *printer, struct bytes text)
{
    if (text.size == 0 || !printer_spend(printer, text.size))
        return;
    if (text.size > sizeof printer->text - printer->pending)
        printer_flush(printer);
    if (text.size > sizeof printer->text) {
        printer->sink(printer->context, text);
        return;
    }
    memcpy(printer->text + printer->pending, text.data, text.size);
    printer->pending += text.size;
}

void print_text(struct printer *printer, const char *text)
{
    print_bytes(printer, bytes_of(text));
}

__attribute__((format(printf, 2, 0))) static void print_arguments(struct printer *printer, const char *format,
                                                                  va_list arguments)
{
    char text[256];
    vsnprintf(text, sizeof text, format, arguments);
    print_text(printer, text);
}

void print_format(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_arguments(printer, format, arguments);
    va_end(arguments);
}

void print_fault(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_text(printer, " /*! ");
    print_arguments(printer, format, arguments);
    print_text(printer, " */");
    va_end(arguments);
}

void print_line(struct printer *printer, const char *start)
{
    for (unsigned level = 0; level < printer->indent; level++)
        print_text(printer, "    ");
    print_text(printer, start);
}

void print_open(struct printer *printer)
{
    print_text(printer, "\n");
    print_line(printer, "{\n");
    printer->indent++;
}

void print_close(struct printer *printer)
{
    printer->indent--;
    print_line(printer, "}\n");
}

void print_hex(struct printer *printer, struct bytes bytes)
{
    static const uint8_t digits[] = "0123456789ABCDEF";
    for (size_t index = 0; index < bytes.size && printer->budget != 0; index++) {
        const uint8_t pair[] = {' ', digits[bytes.data[index] >> 4], digits[bytes.data[index] & 15]};
        print_bytes(printer, bytes_from((struct bytes){pair, sizeof pair}, index == 0));
    }
}

void print_flags(struct printer *printer, const struct flag_word *words, uint32_t flags)
{
    uint32_t unnamed = flags;
    for (const struct flag_word *entry = words; entry->word != NULL; entry++) {
        if ((flags & entry->mask) != entry->value)
            continue;
        unnamed &= ~entry->mask;
        print_text(printer, entry->word[0] == '\0' ? "" : " ");
        print_text(printer, entry->word);
    }
    if (unnamed != 0)
        print_fault(printer, "and flags 0x%X", unnamed);
}

void print_announced(struct printer *printer, bool flag, enum table table, struct token parent)
{
    if (flag != printer_has_child(printer, table, parent))
        print_fault(printer, flag ? "flagged as having a %s row, but has none" : "has a %s row, but is not flagged so",
                    schema_tables[table].name);
}
