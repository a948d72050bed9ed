/* The corpus that all engines share: the inputs that they kept, each in a file named by its contents. Threads can share
 * it. */
#pragma once

#include "harnesses/targets/files.h"

struct corpus;

struct corpus *corpus_open(const char *folder, GError **error);
void corpus_close(struct corpus *corpus);

/* Adding what it has already does nothing. */
bool corpus_add(struct corpus *corpus, struct bytes input, GError **error);

/* Inputs are numbered in the order they came, those of earlier campaigns first. */
size_t corpus_count(struct corpus *corpus);

/* NULL if someone has removed the file. */
GBytes *corpus_load(struct corpus *corpus, size_t index);
