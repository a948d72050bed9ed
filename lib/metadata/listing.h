/* Readable views of an assembly. Both are safe on any file that opens. Rows can share names, signatures and bodies
 * without limit, so a view stops, and says so, once it is LISTING_GROWTH_LIMIT times as long as the file. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/metadata/lookup.h"

enum { LISTING_GROWTH_LIMIT = 128 };

enum listing_view {
    LISTING_IL,     /* ilasm syntax; what that cannot say stands in comments, and a comment on a fault starts with ! */
    LISTING_TABLES, /* every table, row and cell as stored */
};

typedef void listing_sink(void *context, struct bytes text);

/* Hands the view to `sink` piece by piece. The text is valid UTF-8 whose only control character is the line feed. */
void listing_stream(const struct lookup *lookup, enum listing_view view, listing_sink *sink, void *context);

/* These append LISTING_IL and LISTING_TABLES. */
void listing_write(struct buffer *out, const struct lookup *lookup);
void listing_write_tables(struct buffer *out, const struct lookup *lookup);
