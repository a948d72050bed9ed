#include "corpora/mutate/operator.h"

enum { ATTEMPTS = 64 };

/* File operators come last, after the module is written. */
static const struct operator_entry *const families[] = {
    cell_operators,    row_operators,  name_operators,  attribute_operators, signature_operators, code_operators,
    snippet_operators, body_operators, cycle_operators, container_operators, file_operators,
};

static const struct operator_entry *operator_at(size_t index, bool *edits_file)
{
    for (size_t family = 0; family < COUNT_OF(families); family++) {
        *edits_file = families[family] == file_operators;
        for (const struct operator_entry *entry = families[family]; entry->name != NULL; entry++)
            if (index-- == 0)
                return entry;
    }
    return NULL;
}

size_t mutate_operator_count(void)
{
    size_t count = 0;
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (const struct operator_entry *entry = families[family]; entry->name != NULL; entry++)
            count++;
    return count;
}

const char *mutate_operator_name(size_t index)
{
    bool edits_file;
    return operator_at(index, &edits_file)->name;
}

/* By weight, in one pass. */
static size_t draw_operator(struct rng *rng, bool file_only)
{
    size_t index = 0, chosen = 0;
    unsigned total = 0;
    for (size_t family = 0; family < COUNT_OF(families); family++) {
        for (const struct operator_entry *entry = families[family]; entry->name != NULL; entry++, index++) {
            if (file_only && families[family] != file_operators)
                continue;
            total += entry->weight;
            if (rng_below(rng, total) < entry->weight)
                chosen = index;
        }
    }
    return chosen;
}

/* Once a file operator has run, the module is spent. */
static bool apply(struct mutation *mutation, size_t index, bool *module_changed)
{
    bool edits_file;
    const struct operator_entry *entry = operator_at(index, &edits_file);
    mutation->site = 0;
    if (!edits_file) {
        bool applied = mutation->module != NULL && entry->apply(mutation);
        *module_changed |= applied;
        return applied;
    }
    if (*module_changed)
        mutation->file = module_write(mutation->arena, mutation->module);
    *module_changed = false;
    if (!entry->apply(mutation))
        return false;
    mutation->module = NULL;
    return true;
}

bool mutate(struct arena *arena, const struct mutation_request *request, struct rng *rng, struct mutant *mutant)
{
    struct mutation mutation = {.arena = arena, .rng = rng, .file = request->parent, .donor = request->donor};
    mutation.module = request->lifted == NULL ? NULL : module_copy(arena, request->lifted);
    bool module_changed = false, applied = false;
    for (unsigned step = 1; step <= request->steps; step++) {
        bool chosen = step == request->steps && request->operator_index != ANY_OPERATOR;
        applied = false;
        for (int attempt = 0; attempt < (chosen ? 4 : ATTEMPTS) && !applied; attempt++) {
            mutant->operator_index =
                chosen ? (size_t)request->operator_index : draw_operator(rng, mutation.module == NULL);
            applied = apply(&mutation, mutant->operator_index, &module_changed);
        }
    }
    mutant->site = mutation.site;
    mutant->assembly = module_changed ? module_write(arena, mutation.module) : mutation.file;
    return applied;
}

unsigned mutate_draw_steps(struct rng *rng)
{
    return rng_one_in(rng, 3) ? 2 + rng_below(rng, 6) : 1;
}
