/* What the code of a type may name (I.8.5.3). `user` is a definition. */
#pragma once

#include "lib/typesystem/type.h"

/* With all its arguments. */
bool type_is_accessible(struct loader_thread *thread, const struct type *user, const struct type *used);

/* A method or a field of `owner` that has those flags. */
bool member_is_accessible(struct loader_thread *thread, const struct type *user, const struct type *owner,
                          uint32_t flags);
