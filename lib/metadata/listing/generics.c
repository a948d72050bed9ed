/* Generic parameters and their constraints (ECMA-335 II.10.1.7). */
#include "lib/metadata/flags.h"
#include "lib/metadata/listing/printer.h"

static void print_parameter(struct printer *printer, struct token parameter, uint32_t position)
{
    static const struct flag_word words[] = {
        FLAG_BIT(GENERIC_REFERENCE_TYPE, "class "),
        FLAG_BIT(GENERIC_VALUE_TYPE, "valuetype "),
        FLAG_BIT(GENERIC_ALLOWS_BYREF_LIKE, "byreflike "),
        FLAG_BIT(GENERIC_DEFAULT_CONSTRUCTOR, ".ctor "),
        FLAG_BIT(GENERIC_COVARIANT, "+"),
        FLAG_BIT(GENERIC_CONTRAVARIANT, "-"),
    };
    uint32_t flags = image_cell(printer->image, parameter, GENERIC_PARAM_FLAGS);
    printer_claim(printer, parameter);
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        print_text(printer, flags & words[index].mask ? words[index].word : "");
        flags &= ~words[index].mask;
    }
    bool constrained = false;
    CHILD_EACH (constraint, printer, TABLE_GENERIC_PARAM_CONSTRAINT, parameter) {
        printer_claim(printer, constraint);
        print_text(printer, constrained ? ", " : "(");
        print_type_cell(printer, constraint, GENERIC_PARAM_CONSTRAINT_TYPE);
        constrained = true;
    }
    print_text(printer, constrained ? ") " : "");
    print_name(printer, parameter, GENERIC_PARAM_NAME);
    if (flags != 0)
        print_fault(printer, "and flags 0x%X", flags);
    if (image_cell(printer->image, parameter, GENERIC_PARAM_NUMBER) != position)
        print_fault(printer, "numbered %u", image_cell(printer->image, parameter, GENERIC_PARAM_NUMBER));
}

void print_generic_parameters(struct printer *printer, struct token owner)
{
    uint32_t position = 0;
    CHILD_EACH (parameter, printer, TABLE_GENERIC_PARAM, owner) {
        print_text(printer, position == 0 ? "<" : ", ");
        print_parameter(printer, parameter, position++);
    }
    print_text(printer, position == 0 ? "" : ">");
}

void print_generic_attributes(struct printer *printer, struct token owner)
{
    uint32_t position = 0;
    CHILD_EACH (parameter, printer, TABLE_GENERIC_PARAM, owner) {
        position++;
        if (printer_has_child(printer, TABLE_CUSTOM_ATTRIBUTE, parameter)) {
            print_line(printer, "");
            print_format(printer, ".param type [%u]\n", position);
            print_attributes(printer, parameter);
        }
        CHILD_EACH (constraint, printer, TABLE_GENERIC_PARAM_CONSTRAINT, parameter) {
            if (!printer_has_child(printer, TABLE_CUSTOM_ATTRIBUTE, constraint))
                continue;
            print_line(printer, "");
            print_format(printer, ".param constraint [%u], ", position);
            print_type_cell(printer, constraint, GENERIC_PARAM_CONSTRAINT_TYPE);
            print_text(printer, "\n");
            print_attributes(printer, constraint);
        }
    }
}
