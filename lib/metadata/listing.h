/* Readable views of an assembly. Both are safe on any file that opens, and their size is bounded by the file's. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/metadata/lookup.h"

/* Appends the assembly in ilasm syntax. What that syntax cannot say, and whatever is broken, stands in comments. */
void listing_write(struct buffer *out, const struct lookup *lookup);

/* Appends every table, row and cell as stored. */
void listing_write_tables(struct buffer *out, const struct lookup *lookup);
