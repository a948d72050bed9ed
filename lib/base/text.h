/* Keeps text from an assembly, a compiler or a file name harmless wherever it is shown. */
#pragma once

#include "lib/base/arena.h"

/* The length of the well-formed UTF-8 character at the start of `text`, or 0. Its code point goes to `code`. */
size_t text_character(struct bytes text, uint32_t *code);

/* False for a control or direction-changing character. */
bool text_is_harmless(uint32_t code);

/* Valid UTF-8 on one line. Control and direction-changing characters and ill-formed bytes become \xNN. */
const char *text_line(struct arena *arena, struct bytes text);

/* The same, keeping line feeds and tabs. */
const char *text_block(struct arena *arena, struct bytes text);
