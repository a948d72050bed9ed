#include "lib/metadata/prune.h"

#include "lib/metadata/flags.h"

static bool was_removed(const struct module *module, struct token id)
{
    enum table table = token_table(id);
    return table < TABLE_COUNT && token_row(id) - 1 < module->tables[table].count &&
           module->tables[table].items[token_row(id) - 1]->removed;
}

void module_announce(struct module *module, const struct row *row, bool present)
{
    static const struct {
        enum table table;
        enum column flags;
        uint32_t bits;
    } announcements[] = {
        {TABLE_CONSTANT, FIELD_FLAGS, FIELD_HAS_DEFAULT | FIELD_LITERAL},
        {TABLE_CONSTANT, PARAM_FLAGS, PARAM_HAS_DEFAULT},
        {TABLE_CONSTANT, PROPERTY_FLAGS, PROPERTY_HAS_DEFAULT},
        {TABLE_FIELD_MARSHAL, FIELD_FLAGS, FIELD_HAS_MARSHAL},
        {TABLE_FIELD_MARSHAL, PARAM_FLAGS, PARAM_HAS_MARSHAL},
        {TABLE_FIELD_RVA, FIELD_FLAGS, FIELD_HAS_RVA},
        {TABLE_IMPL_MAP, METHOD_DEF_FLAGS, METHOD_PINVOKE},
        {TABLE_DECL_SECURITY, METHOD_DEF_FLAGS, METHOD_HAS_SECURITY},
        {TABLE_DECL_SECURITY, TYPE_DEF_FLAGS, TYPE_HAS_SECURITY},
    };
    struct row *parent = module_row(module, row_parent(row));
    if (parent == NULL)
        return;
    if (row_table(row) == TABLE_NESTED_CLASS) {
        uint32_t others = row_value(parent, TYPE_DEF_FLAGS) & ~(uint32_t)TYPE_VISIBILITY_MASK;
        row_set_value(parent, TYPE_DEF_FLAGS, others | (present ? TYPE_NESTED_PUBLIC : TYPE_PUBLIC));
    }
    for (size_t index = 0; index < COUNT_OF(announcements); index++) {
        enum column flags = announcements[index].flags;
        if (announcements[index].table != row_table(row) || column_table(flags) != row_table(parent))
            continue;
        uint32_t others = row_value(parent, flags) & ~announcements[index].bits;
        row_set_value(parent, flags, others | (present ? announcements[index].bits : 0));
        if (row_table(row) == TABLE_IMPL_MAP && (present || parent->body == NULL))
            parent->body = present ? NULL : body_throwing(module->arena);
    }
}

struct search {
    const struct module *module;
    bool found;
};

static struct token find_removed(void *context, struct token id)
{
    struct search *search = context;
    search->found |= was_removed(search->module, id);
    return id;
}

/* The blob with a primitive for each removed type, and without removed modifiers. */
static struct bytes mend_signature(struct module *module, struct arena *scratch, struct bytes blob, enum blob_kind kind)
{
    struct buffer out = {.arena = module->arena};
    size_t copied = 0;
    SIGNATURE_EACH_NODE (node, signature_parse(scratch, blob, kind, NULL)) {
        const struct signature_node *head = node->element == ELEMENT_GENERIC_INSTANCE ? node->child : node;
        if (node->start < copied || !signature_has_token(head) || !was_removed(module, head->token))
            continue;
        buffer_append(&out, bytes_slice(blob, copied, node->start - copied));
        bool is_modifier = head == node && node->child != NULL;
        if (!is_modifier)
            buffer_integer(&out, head->element == ELEMENT_CLASS ? ELEMENT_OBJECT : ELEMENT_I4, 1);
        copied = is_modifier ? node->head_end : node->end;
    }
    if (copied == 0)
        return blob;
    buffer_append(&out, bytes_from(blob, copied));
    return buffer_bytes(&out);
}

static void mend_base(struct module *module, struct row *type)
{
    struct token base = row_ref(type, TYPE_DEF_EXTENDS);
    for (int hops = 0; hops < 64 && token_table(base) == TABLE_TYPE_DEF && was_removed(module, base); hops++)
        base = row_ref(module->tables[TABLE_TYPE_DEF].items[token_row(base) - 1], TYPE_DEF_EXTENDS);
    row_set_ref(type, TYPE_DEF_EXTENDS, module_row(module, base) ? base : module_core_type(module, "System", "Object"));
}

/* Mends a row, or says that it has to go. */
static bool survives(struct module *module, struct arena *scratch, struct row *row)
{
    if (was_removed(module, row->owner))
        return false;
    SCHEMA_EACH_COLUMN (column, row_table(row)) {
        struct cell *cell = row_cell(row, column);
        if (column_is_signature(column) && !cell->raw) {
            struct bytes mended = mend_signature(module, scratch, cell->bytes, schema_column(column)->blob);
            if (column == TYPE_SPEC_SIGNATURE && mended.size == 1 && mended.data != cell->bytes.data)
                return false;
            cell->bytes = mended;
        } else if (column_is_reference(column) && was_removed(module, row_ref(row, column))) {
            if (column != TYPE_DEF_EXTENDS)
                return false;
            mend_base(module, row);
        }
    }
    return true;
}

void module_prune(struct module *module)
{
    for (bool changed = true; changed;) {
        ARENA_SCOPED(scratch);
        changed = false;
        for (enum table table = 0; table < TABLE_COUNT; table++)
            MODULE_EACH (row, module, table)
                if (!survives(module, &scratch, row))
                    changed = row->removed = true;
    }
    for (enum table table = 0; table < TABLE_COUNT; table++)
        VECTOR_EACH (row, module->tables[table])
            if ((*row)->removed)
                module_announce(module, *row, false);
    /* A parent may have several of these, and keeps its flag while one is left. */
    if (module_count(module, TABLE_DECL_SECURITY) != module->tables[TABLE_DECL_SECURITY].count)
        MODULE_EACH (row, module, TABLE_DECL_SECURITY)
            module_announce(module, row, true);
    MODULE_EACH (method, module, TABLE_METHOD_DEF) {
        struct search search = {module, false};
        if (method->body != NULL)
            body_map_tokens(module->arena, method->body, find_removed, &search);
        if (search.found)
            method->body = body_throwing(module->arena);
    }
    if (was_removed(module, module->pe.entry_point)) {
        module->pe.entry_point = TOKEN_NIL;
        module->pe.characteristics |= PE_FILE_IS_DLL;
    }
}

bool table_is_reference(enum table table)
{
    return table == TABLE_TYPE_REF || table == TABLE_MEMBER_REF || table == TABLE_STAND_ALONE_SIG ||
           table == TABLE_MODULE_REF || table == TABLE_TYPE_SPEC || table == TABLE_ASSEMBLY_REF ||
           table == TABLE_METHOD_SPEC;
}

struct marker {
    const struct module *module;
    struct arena *scratch;
    struct row_marks marks;
    VECTOR(const struct row *) waiting;
};

static void mark(void *context, struct token id)
{
    struct marker *marker = context;
    const struct row *row = module_row(marker->module, id);
    if (row == NULL || row_is_marked(&marker->marks, id))
        return;
    marker->marks.tables[token_table(id)][token_row(id)] = true;
    VECTOR_PUSH(marker->scratch, marker->waiting, row);
}

struct row_marks module_mark_used(struct arena *arena, const struct module *module)
{
    ARENA_SCOPED(scratch);
    struct marker marker = {.module = module, .scratch = &scratch};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        marker.marks.tables[table] = ARENA_ARRAY(arena, bool, module->tables[table].count + 1);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!table_is_reference(table))
            MODULE_EACH (row, module, table)
                mark(&marker, row->id);
    while (marker.waiting.count != 0)
        row_visit_tokens(&scratch, marker.waiting.items[--marker.waiting.count], mark, &marker);
    return marker.marks;
}
