#include "corpora/generate/families.h"

static void build(struct generator *generator)
{
    struct module *module = generator->module;
    const struct form *signature = form_method(module, FORM_INT, NO_FORMS), *type = NULL;
    struct row *root = NULL;
    for (uint32_t count = 1 + pick(generator, 4); count > 0; count--) {
        struct row *class = define_class(module, arena_format(generator->arena, "C%u", count), 0, type);
        type = form_of(module, class);
        define_default_constructor(module, class);
        uint32_t flags = one_in(generator, 3) ? PUBLIC_NEW_SLOT : PUBLIC_VIRTUAL;
        struct row *method = code_return(begin_marked(generator, define_method(module, class, "M", flags, signature)));
        root = root == NULL ? method : root;
        struct code *code = begin_observation(generator, "call");
        emit_token(code, OP_NEWOBJ, default_constructor_of(module, type));
        if (one_in(generator, 2))
            emit_hide(generator, code, type);
        emit_member(code, OP_CALLVIRT, root, NULL);
        code_return(code);
    }
}

const struct family dispatch_family = {"dispatch", 120, build, NULL, 0};
