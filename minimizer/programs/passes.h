/* The passes that only programs get. They change what code does, which only the model can vouch for. Each edit is
 * applied alone, to the draft that it was listed for. */
#pragma once

#include "minimizer/code_walk.h"
#include "minimizer/rewrite.h"

extern const struct pass remove_unreached, fold_libraries, upgrade_early, tidy_references;
extern const struct pass replace_types, merge_types, plain_arguments;
extern const struct pass remove_generic_parameters, remove_arguments;
extern const struct pass inline_calls, forward_locals, keep_operands, take_branches, remove_dead_code, plain_stacks;

/* The TypeDef of the class Program, or nil. */
struct token program_class(const struct module *module);

bool is_observation(const struct module *module, const struct row *method);

/* Marks as removed what no observation reaches, in one file. */
void drop_unreached(struct draft *draft, size_t file);

/* Removes the references to types and members that `base` defined somewhere, and that no file defines any more. */
void drop_dangling(struct draft *draft, const struct draft *base);

/* The same edit for the other version of its file, so that no edit sets the two further apart. False if that version
 * has no such row. `pairs` says that the edit's first number is an id too. */
bool edit_for_twin(const struct draft *draft, const struct edit *edit, bool pairs, struct edit *result);
