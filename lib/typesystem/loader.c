#include "lib/typesystem/internal.h"

#include <strings.h>

const struct load_rule_text load_rules[LOAD_RULE_COUNT] = {
#define RULE(enumerator, name, section, reason) {name, section, reason},
    LOAD_RULES(RULE)
#undef RULE
};

const struct load_failure out_of_work = {.rule = LOAD_OUT_OF_WORK, .blame = BLAME_BUDGET};

/* What every failure that can still be given a row really is. */
struct unplaced_failure {
    struct load_failure failure;
    const struct assembly *first, *second;
};

static const struct load_failure *failure_create(struct loader_thread *thread, struct load_failure failure)
{
    if (failure.rule == LOAD_TOO_DEEP)
        failure.blame = BLAME_BUDGET;
    return arena_copy(thread_arena(thread), &failure, sizeof failure);
}

const struct load_failure *failure_at(struct loader_thread *thread, enum load_rule rule,
                                      const struct assembly *assembly, struct token token, const struct assembly *other)
{
    enum load_blame blame = other == NULL || other == assembly ? BLAME_OWN : BLAME_SKEW;
    return failure_create(thread, (struct load_failure){rule, blame, assembly, token, NULL});
}

const struct load_failure *failure_of_type(struct loader_thread *thread, enum load_rule rule, const struct type *type,
                                           const struct assembly *other)
{
    return failure_at(thread, rule, type->assembly, type->token, other);
}

const struct load_failure *failure_of_method(struct loader_thread *thread, enum load_rule rule,
                                             const struct method *method, const struct assembly *other)
{
    return failure_at(thread, rule, method->owner->assembly, method->token, other);
}

const struct load_failure *failure_thrown_as(struct loader_thread *thread, const struct load_failure *failure,
                                             const char *exception)
{
    struct load_failure copy = *failure;
    copy.exception = exception;
    return failure_create(thread, copy);
}

const struct load_failure *failure_of_absence(struct loader_thread *thread, enum load_rule rule,
                                              const struct assembly *assembly, struct token token)
{
    return failure_create(thread, (struct load_failure){rule, BLAME_SKEW, assembly, token, NULL});
}

const struct load_failure *failure_of_use(struct loader_thread *thread, enum load_rule rule,
                                          const struct assembly *first, const struct assembly *second)
{
    struct unplaced_failure *unplaced = ARENA_NEW(thread_arena(thread), struct unplaced_failure);
    bool two = first != NULL && second != NULL && first != second;
    *unplaced = (struct unplaced_failure){{.rule = rule, .blame = two ? BLAME_SKEW : BLAME_OWN}, first, second};
    return &unplaced->failure;
}

const struct load_failure *failure_placed(struct loader_thread *thread, const struct load_failure *failure,
                                          const struct assembly *assembly, struct token token)
{
    if (failure == NULL || assembly == NULL || failure->assembly != NULL || failure->rule == LOAD_OUT_OF_WORK)
        return failure;
    if (failure->blame != BLAME_OWN)
        return failure_create(thread, (struct load_failure){failure->rule, failure->blame, assembly, token, NULL});
    const struct unplaced_failure *unplaced = (const struct unplaced_failure *)failure;
    return failure_at(thread, failure->rule, assembly, token,
                      unplaced->first != NULL ? unplaced->first : unplaced->second);
}

struct note {
    const struct sync_pointer *cell;
    const void *value;
};

static bool note_matches(const void *note, const void *cell)
{
    return ((const struct note *)note)->cell == cell;
}

const void *memo_recall_note(struct loader_thread *thread, struct memo memo)
{
    const struct note *note =
        sync_table_find(thread->sync, &thread->loader->notes, hash_mix(memo.owner.hash, 0), note_matches, memo.cell);
    return note == NULL ? NULL : note->value;
}

const void *memo_publish(struct loader_thread *thread, struct memo memo, const void *value)
{
    if (memo.owner.home == thread->loader)
        return SYNC_PUBLISH(thread->sync, (struct sync_pointer *)memo.cell, value);
    struct note *note = ARENA_NEW(thread_arena(thread), struct note);
    *note = (struct note){memo.cell, value};
    note = sync_table_add(thread->sync, &thread->loader->notes, hash_mix(memo.owner.hash, 0), note_matches, memo.cell,
                          note);
    return note->value;
}

void *loader_find(struct loader_thread *thread, struct sync_table *table, const struct sync_table *shared_table,
                  uint64_t hash, sync_matches *matches, const void *key)
{
    if (shared_table != NULL) {
        /* Nothing writes to that table, so there is no race for the simulator to see. */
        void *found = sync_table_find(&(struct sync_thread){0}, (struct sync_table *)shared_table, hash, matches, key);
        if (found != NULL)
            return found;
    }
    return sync_table_find(thread->sync, table, hash, matches, key);
}

bool assembly_names_equal(struct bytes left, struct bytes right)
{
    return left.size == right.size &&
           (left.size == 0 || strncasecmp((const char *)left.data, (const char *)right.data, left.size) == 0);
}

static bool assembly_matches(const void *assembly, const void *lookup)
{
    return ((const struct assembly *)assembly)->lookup == lookup;
}

static struct assembly_record *assembly_create(struct loader_thread *thread, const struct lookup *lookup, uint64_t hash)
{
    static const enum table resolved_once[] = {TABLE_TYPE_REF,  TABLE_TYPE_DEF,     TABLE_MEMBER_REF,
                                               TABLE_TYPE_SPEC, TABLE_ASSEMBLY_REF, TABLE_METHOD_SPEC};
    struct arena *arena = thread_arena(thread);
    struct assembly_record *record = ARENA_NEW(arena, struct assembly_record);
    record->assembly.lookup = lookup;
    record->identity = (struct identity){thread->loader, hash};
    for (size_t index = 0; index < COUNT_OF(resolved_once); index++)
        record->rows[resolved_once[index]] =
            ARENA_ARRAY(arena, struct sync_pointer, image_count(&lookup->image, resolved_once[index]) + 1);
    if (lookup == thread->loader->options.core) {
        struct token *roles = ARENA_ARRAY(arena, struct token, ROLE_COUNT);
        roles_find(lookup, roles);
        record->roles = roles;
    }
    return record;
}

const struct assembly *loader_assembly(struct loader_thread *thread, const struct lookup *lookup)
{
    struct loader *loader = thread->loader;
    if (loader->core != NULL && loader->core->lookup == lookup)
        return loader->core;
    const struct loader *shared = loader->options.shared;
    uint64_t hash = bytes_hash(image_name(&lookup->image), lookup->image.metadata.size);
    const struct assembly *known = loader_find(thread, &loader->assemblies, shared == NULL ? NULL : &shared->assemblies,
                                               hash, assembly_matches, lookup);
    return known != NULL ? known
                         : sync_table_add(thread->sync, &loader->assemblies, hash, assembly_matches, lookup,
                                          assembly_create(thread, lookup, hash));
}

struct loader *loader_create(struct arena *arena, struct loader_options options)
{
    struct loader *loader = ARENA_NEW(arena, struct loader);
    loader->options = options;
    if (options.shared != NULL) {
        assert(options.shared->options.core == options.core && options.shared->options.shared == NULL);
        loader->core = options.shared->core;
    } else if (options.core != NULL) {
        struct loader_thread thread = {.loader = loader, .sync = &(struct sync_thread){.arena = arena}};
        loader->core = loader_assembly(&thread, options.core);
    }
    return loader;
}

static bool defines_object(const struct lookup *lookup)
{
    return lookup != NULL &&
           token_table(lookup_type(lookup, TOKEN_NIL, BYTES("System"), BYTES("Object"))) == TABLE_TYPE_DEF;
}

const struct lookup *loader_find_core(const struct lookup *user, assembly_resolver *resolve, void *context)
{
    static const char *const names[] = {"System.Private.CoreLib", "mscorlib", "System.Runtime", "netstandard"};
    if (defines_object(user) &&
        token_is_nil(
            image_ref(&user->image, lookup_type(user, TOKEN_NIL, BYTES("System"), BYTES("Object")), TYPE_DEF_EXTENDS)))
        return user;
    for (size_t index = 0; resolve != NULL && index < COUNT_OF(names); index++) {
        const struct lookup *candidate = resolve(context, bytes_of(names[index]));
        if (defines_object(candidate))
            return candidate;
    }
    return NULL;
}
