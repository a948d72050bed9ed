/* What the parts of the listing share.
 *
 * Each part claims the rows that it prints, and whatever is unclaimed at the end is printed raw, so no row is hidden.
 * Every byte that is read from a heap or printed is paid for from one budget, which bounds the time. */
#pragma once

#include "lib/metadata/field_data.h"
#include "lib/metadata/listing.h"
#include "lib/metadata/signature.h"

struct printer {
    const struct lookup *lookup;
    const struct image *image;
    listing_sink *sink;
    void *context;
    size_t budget; /* at 0, nothing more is read or printed */
    bool *shown[TABLE_COUNT];
    bool raw;                  /* references are being decoded for a raw row, which claims nothing */
    struct token type, method; /* whose generic parameters !0 and !!0 name; nil prints the number */
    unsigned indent, open_type_specs;
    struct map assembly_refs; /* the first row of each name */
    struct map data_labels;   /* the first FieldRVA row of each RVA */
    struct field_data_reader field_data;
    size_t pending;
    uint8_t text[4096];
};

/* `name` is each row of a span in turn. */
#define SPAN_EACH(name, printer, span)                                                                                 \
    for (struct span_walk name##_walk = {.rows = (span)}; name##_walk.rows.count != 0; name##_walk.rows.count = 0)     \
        for (struct token name; printer_next(printer, &name##_walk, &(name));) /* NOLINT */

/* `name` is each row of `table` that describes `parent`. */
#define CHILD_EACH(name, printer, table, parent)                                                                       \
    SPAN_EACH (name, printer, lookup_children((printer)->lookup, table, parent))

struct span_walk {
    struct span rows;
    uint32_t next;
};

/* The ilasm word for the bits under `mask` being `value`. An empty word is a default; a NULL word ends a list. */
struct flag_word {
    uint32_t mask, value;
    const char *word;
};
#define FLAG_BIT(bit, word)                                                                                            \
    {                                                                                                                  \
        bit, bit, word                                                                                                 \
    }

/* printer.c: the budget, claims and plain output. */
bool printer_spend(struct printer *printer, size_t cost);
bool printer_next(struct printer *printer, struct span_walk *walk, struct token *row);
void printer_flush(struct printer *printer);
/* True for a row that exists and was not claimed before. */
bool printer_claim(struct printer *printer, struct token row);
bool printer_has_shown(const struct printer *printer, struct token row);
/* Claims the first row of `table` that describes `parent`, and returns it or nil. */
struct token printer_claim_child(struct printer *printer, enum table table, struct token parent);
/* image_heap_item, paid for. */
struct bytes printer_item(struct printer *printer, struct token row, enum column column);
void print_bytes(struct printer *printer, struct bytes text);
void print_text(struct printer *printer, const char *text);
/* These two take no text from the file. A fault is a comment within the line. */
__attribute__((format(printf, 2, 3))) void print_format(struct printer *printer, const char *format, ...);
__attribute__((format(printf, 2, 3))) void print_fault(struct printer *printer, const char *format, ...);
/* Indents, then prints `start`. */
void print_line(struct printer *printer, const char *start);
/* Ends the line and opens a block; closes it. */
void print_open(struct printer *printer);
void print_close(struct printer *printer);
void print_hex(struct printer *printer, struct bytes bytes);
/* Each word after a space, then a fault for the bits that no word covers. */
void print_flags(struct printer *printer, const struct flag_word *words, uint32_t flags);
/* A fault unless a flag that announces a row of `table` agrees with there being one. */
void print_announced(struct printer *printer, bool flag, enum table table, struct token parent);

/* names.c */
void print_quoted(struct printer *printer, struct bytes text, char quote);
/* A string cell as an identifier. */
void print_name(struct printer *printer, struct token row, enum column column);
/* The namespace and name of a TypeDef, TypeRef or ExportedType. */
void print_full_name(struct printer *printer, struct token row);
void print_assembly_alias(struct printer *printer, struct token reference);
/* A token by table and row, such as TypeDef#3. */
void print_token(struct printer *printer, struct token token);
/* The same, and a fault that says why it is not spelled out. */
void print_bad_token(struct printer *printer, struct token token);

/* signatures.c */
/* The parsed cell if it has the form that its column asks for. Otherwise prints the fault and returns NULL. */
const struct signature_node *printer_signature(struct printer *printer, struct arena *arena, struct token row,
                                               enum column column);
void print_type(struct printer *printer, const struct signature_node *type);
/* The types from `first` on, with commas. */
void print_type_list(struct printer *printer, const struct signature_node *first);
/* Each word is followed by a space. */
void print_convention(struct printer *printer, const struct signature_node *method);
/* A signature cell without a name: a type, a list of types, or a return type and parameters. */
void print_signature(struct printer *printer, struct token row, enum column column);

/* references.c */
void print_type_token(struct printer *printer, struct token type);
/* The cell of an index or coded index, as a type or a member. */
void print_type_cell(struct printer *printer, struct token row, enum column column);
void print_member_cell(struct printer *printer, struct token row, enum column column);
void print_member(struct printer *printer, struct token member);
bool printer_is_field(struct printer *printer, struct token member);
/* False, after printing the fault, if the cell names no row. */
bool printer_cell_exists(struct printer *printer, struct token row, enum column column);

/* values.c */
/* A blob cell in parentheses. The form for bytes may take several lines and must end its line. */
void print_blob(struct printer *printer, struct token row, enum column column);
void print_data(struct printer *printer, struct bytes data);
void print_utf16(struct printer *printer, struct bytes text);
/* A constant names its type; an operand does not. */
void print_real(struct printer *printer, uint64_t bits, size_t size, bool typed);
/* These print and claim what describes `parent`, if anything does. The last two print whole lines. */
void print_constant(struct printer *printer, struct token parent);
void print_marshal(struct printer *printer, struct token parent);
void print_attributes(struct printer *printer, struct token parent);
void print_security(struct printer *printer, struct token parent);
bool printer_has_child(const struct printer *printer, enum table table, struct token parent);

/* generics.c: the list in angle brackets, and the lines that carry its attributes. */
void print_generic_parameters(struct printer *printer, struct token owner);
void print_generic_attributes(struct printer *printer, struct token owner);

/* members.c, methods.c and code.c: whole declarations. */
void print_field(struct printer *printer, struct token field);
void print_property(struct printer *printer, struct token property);
void print_event(struct printer *printer, struct token event);
void print_method(struct printer *printer, struct token method);
void print_body(struct printer *printer, struct token method);
/* print_announced for the HasSecurity flag of a type or a method. */
void print_security_flag(struct printer *printer, bool flag, struct token owner);

/* container.c, manifest.c and types.c: the sections of the IL view. */
void print_container_notes(struct printer *printer);
void print_manifest(struct printer *printer);
void print_types(struct printer *printer);
extern const struct flag_word listing_type_flags[];

/* rows.c: rows as stored. print_row takes a line of its own, after `start`. */
void print_row(struct printer *printer, const char *start, struct token row);
void print_remaining_rows(struct printer *printer);
void print_tables(struct printer *printer);

/* The words that fields and methods share. */
#define ACCESS_WORDS                                                                                                   \
    {ACCESS_MASK, ACCESS_COMPILER_CONTROLLED, "privatescope"}, {ACCESS_MASK, ACCESS_PRIVATE, "private"},               \
        {ACCESS_MASK, ACCESS_FAMILY_AND_ASSEMBLY, "famandassem"}, {ACCESS_MASK, ACCESS_ASSEMBLY, "assembly"},          \
        {ACCESS_MASK, ACCESS_FAMILY, "family"}, {ACCESS_MASK, ACCESS_FAMILY_OR_ASSEMBLY, "famorassem"},                \
    {                                                                                                                  \
        ACCESS_MASK, ACCESS_PUBLIC, "public"                                                                           \
    }
