/* What the JIT loads for each token, and which exception each failure of the loader is. */
#include "lib/program/machine/machine.h"
#include "lib/typesystem/access.h"
#include "lib/typesystem/deviation.h"

static enum deviation overlooking(enum load_rule rule)
{
    bool missing = rule == LOAD_MISSING_ASSEMBLY || rule == LOAD_MISSING_TYPE || rule == LOAD_MISSING_METHOD ||
                   rule == LOAD_MISSING_FIELD;
    return missing                   ? DEVIATION_MISSING_UNNOTICED
           : rule == LOAD_CONSTRAINT ? DEVIATION_CONSTRAINT_UNCHECKED
                                     : DEVIATION_BROKEN_TYPE_USED;
}

static const char *exception_of(struct machine *machine, const struct load_failure *failure)
{
    if (failure == NULL)
        return NULL;
    machine_require(machine, failure->blame != BLAME_BUDGET, "the loader gave up");
    MACHINE_COVER(machine, AREA_LOAD, failure->rule, failure->blame, token_table(failure->token));
    machine_require(machine, !deviates(machine->thread, DEVIATION_OTHER_LOAD_EXCEPTION), DEVIATION_ANY_LOAD_EXCEPTION);
    machine_require(machine, !deviates(machine->thread, overlooking(failure->rule)), DEVIATION_ANY_END);
    if (failure->exception != NULL)
        return failure->exception;
    switch (failure->rule) {
    case LOAD_BAD_TOKEN:
    case LOAD_BAD_SIGNATURE:
    case LOAD_BAD_VARIABLE:
    case LOAD_NESTING_LOOP:
    case LOAD_MISSING_CORE_TYPE:
        machine_give_up(machine, "the metadata is malformed");
    case LOAD_TYPE_SPEC_IN_SIGNATURE:
        return "System.BadImageFormatException";
    case LOAD_MISSING_ASSEMBLY:
        return "System.IO.FileNotFoundException";
    case LOAD_MISSING_METHOD:
        return "System.MissingMethodException";
    case LOAD_MISSING_FIELD:
        return "System.MissingFieldException";
    default:
        return "System.TypeLoadException";
    }
}

const char *machine_load_type(struct machine *machine, const struct type *type)
{
    const struct load_failure *failure = type_load(machine->thread, type);
    machine_require(machine, failure != NULL || !type_method_table(machine->thread, type)->depends_on_order,
                    "it depends on which bases CoreCLR has loaded before");
    return exception_of(machine, failure);
}

const struct type *machine_signature(struct machine *machine, const struct method *method)
{
    const struct type *signature = method_signature(machine->thread, method);
    machine_require(machine, signature->kind == KIND_FUNCTION, "a signature is malformed");
    machine_require(machine, (signature->flags & (CONVENTION_MASK | CONVENTION_EXPLICIT_THIS)) == CONVENTION_DEFAULT,
                    "the model lacks a calling convention");
    return signature;
}

const struct signature_node *machine_stand_alone(struct machine *machine, const struct assembly *assembly,
                                                 struct token token)
{
    machine_require(machine, token_table(token) == TABLE_STAND_ALONE_SIG, "a signature is malformed");
    struct bytes blob = image_blob(&assembly->lookup->image, token, STAND_ALONE_SIG_SIGNATURE);
    machine_spend(machine, blob.size);
    const struct signature_node *root = signature_parse(machine->arena, blob, BLOB_MEMBER_SIGNATURE, NULL);
    machine_require(machine, root != NULL, "a signature is malformed");
    return root;
}

/* A call loads its return type, and the value types among its parameters. */
static const char *load_signature(struct machine *machine, const struct type *signature)
{
    const char *exception = NULL;
    for (uint32_t index = 0; index < signature->arguments.count && exception == NULL; index++)
        if (index == 0 || type_is_value(signature->arguments.items[index]))
            exception = machine_load_type(machine, signature->arguments.items[index]);
    return exception;
}

/* Compilers leave access checks out, which is no wrong code. */
static void require_access(struct machine *machine, bool accessible)
{
    machine_require(machine, accessible, "it names something that it may not access");
}

static void require_closed(struct machine *machine, const struct method *user, bool open)
{
    bool is_definition = user == user->definition && (user->owner->open || user->arguments.count != 0);
    machine_require(machine, !open || is_definition, "it names a generic definition without arguments");
}

static const char *resolve_type(struct machine *machine, const struct method *user, struct token token,
                                struct step *step)
{
    const struct assembly *assembly = user->owner->assembly;
    const struct type *type = step->type = type_from_token(machine->thread, assembly, token, method_context(user));
    if (step->opcode == OP_NEWARR)
        step->type = type_compose(machine->thread, KIND_VECTOR, type, 0);
    const char *exception = machine_load_type(machine, step->type);
    if (exception != NULL)
        return exception;
    if (step->opcode != OP_LDTOKEN) {
        require_closed(machine, user, type->open);
        machine_require(machine, type->element != ELEMENT_VOID && type->kind != KIND_BYREF, "an operand is no type");
        machine_require(machine, step->opcode != OP_BOX || !type_is_byref_like(type), "it boxes what cannot be boxed");
    }
    const struct type *written = type_from_token(machine->thread, assembly, token, method_context(user->definition));
    require_access(machine, type_is_accessible(machine->thread, user->owner->definition, written));
    step->looked_up |= type_needs_lookup(machine->thread, written, method_context(user));
    return NULL;
}

/* A member whose signature names a type that is gone can be called missing just as well as that type. */
static const char *exception_of_member(struct machine *machine, const struct load_failure *failure)
{
    machine_require(machine,
                    failure == NULL || (failure->rule != LOAD_MISSING_TYPE && failure->rule != LOAD_MISSING_ASSEMBLY),
                    "it depends on which of two faults a compiler meets first");
    return exception_of(machine, failure);
}

static const char *load_method(struct machine *machine, const struct method *user, const struct method *method)
{
    const char *exception = machine_load_type(machine, method->owner);
    bool open = method->owner->open;
    for (uint32_t index = 0; index < method->arguments.count && exception == NULL; index++) {
        exception = machine_load_type(machine, method->arguments.items[index]);
        open |= method->arguments.items[index]->open;
    }
    if (exception != NULL)
        return exception;
    require_closed(machine, user, open);
    const struct load_failure *failure = method_load_at(machine->thread, method, NULL, TOKEN_NIL);
    exception = exception_of(machine, failure);
    return failure != NULL && failure->rule == LOAD_CONSTRAINT ? "System.Security.VerificationException" : exception;
}

/* The MemberRef that a token is or instantiates, or nil. */
static struct token member_ref_of(const struct assembly *assembly, struct token token)
{
    if (token_table(token) == TABLE_METHOD_SPEC)
        token = image_ref(&assembly->lookup->image, token, METHOD_SPEC_METHOD);
    return token_table(token) == TABLE_MEMBER_REF ? token : TOKEN_NIL;
}

/* The type that a MemberRef names loads before its member is looked for, and need not be the one that declares it. */
static const char *load_parent(struct machine *machine, const struct method *user, struct token token,
                               struct step *step)
{
    const struct assembly *assembly = user->owner->assembly;
    if (token_is_nil(member_ref_of(assembly, token)))
        return NULL;
    struct token parent = image_ref(&assembly->lookup->image, member_ref_of(assembly, token), MEMBER_REF_CLASS);
    const struct type *written = type_from_token(machine->thread, assembly, parent, method_context(user->definition));
    require_access(machine, type_is_accessible(machine->thread, user->owner->definition, written));
    step->looked_up |= type_needs_lookup(machine->thread, written, method_context(user));
    return machine_load_type(machine, type_from_token(machine->thread, assembly, parent, method_context(user)));
}

/* Where CoreCLR instantiates a method, it takes what is in the method's slot, and then checks access to that. */
static const struct method *checked_method(struct machine *machine, const struct method *user,
                                           const struct method *method)
{
    bool instantiated = method->arguments.count != 0 || (method != method->definition && user != user->definition);
    return instantiated ? dispatch_direct(machine->thread, method) : method;
}

/* Access is judged as if the method were a member of `owner`. */
static bool may_call(struct machine *machine, const struct method *user, const struct type *owner,
                     const struct method *method)
{
    return member_is_accessible(machine->thread, user->owner->definition, owner, method->flags);
}

/* The arguments of a MethodSpec load before its method is looked for. */
static const char *load_arguments(struct machine *machine, const struct method *user, struct token token)
{
    const struct assembly *assembly = user->owner->assembly;
    const struct image *image = &assembly->lookup->image;
    if (token_table(token) != TABLE_METHOD_SPEC || !image_has(image, token))
        return NULL;
    struct bytes blob = image_blob(image, token, METHOD_SPEC_INSTANTIATION);
    machine_spend(machine, blob.size / 16);
    const struct signature_node *root = signature_parse(machine->arena, blob, BLOB_MEMBER_SIGNATURE, NULL);
    machine_require(machine, root != NULL, "a signature is malformed");
    const char *exception = NULL;
    SIGNATURE_EACH_CHILD (node, root) {
        const struct type *argument = type_from_signature(machine->thread, assembly, token, node, method_context(user));
        if (exception == NULL)
            exception = machine_load_type(machine, argument);
        if (exception == NULL && user == user->definition)
            require_access(machine, type_is_accessible(machine->thread, user->owner, argument));
    }
    return exception;
}

/* To check access, the JIT loads a member's parent and arguments again, over the variables of the code that names it.
 */
static const char *load_as_written(struct machine *machine, const struct method *user, struct token token)
{
    const char *exception = load_parent(machine, user->definition, token, &(struct step){0});
    return exception != NULL ? exception : load_arguments(machine, user->definition, token);
}

static const char *resolve_field(struct machine *machine, const struct method *user, struct token token,
                                 struct step *step)
{
    struct field *field = ARENA_NEW(machine->arena, struct field);
    step->field = field;
    const char *exception = exception_of_member(
        machine, field_from_token(machine->thread, user->owner->assembly, token, method_context(user), field));
    if (exception == NULL)
        exception = machine_load_type(machine, field->owner);
    if (exception == NULL)
        exception = machine_load_type(machine, field->type);
    if (exception == NULL && user != user->definition)
        exception = load_as_written(machine, user, token);
    if (exception != NULL)
        return exception;
    require_closed(machine, user, field->owner->open);
    machine_require(machine, !(field->flags & FIELD_LITERAL), "it names a literal field");
    require_access(machine, member_is_accessible(machine->thread, user->owner->definition, field->owner, field->flags));
    if (field->flags & FIELD_STATIC && !field->owner->open && step->opcode != OP_LDTOKEN)
        machine_mention_statics(machine, field->owner);
    return NULL;
}

/* The JIT calls directly what cannot be overridden. */
static bool calls_abstract_directly(const struct step *step)
{
    const struct method *method = step->method;
    return step->opcode == OP_CALLVIRT && method->flags & METHOD_ABSTRACT && method->owner->kind == KIND_CLASS &&
           (method->flags & METHOD_FINAL || method->owner->flags & TYPE_SEALED);
}

static const char *resolve_method(struct machine *machine, const struct method *user, struct token token,
                                  struct step *step)
{
    const struct load_failure *failure = NULL;
    const struct method *method = step->method =
        method_from_token(machine->thread, user->owner->assembly, token, method_context(user), &failure);
    const char *exception = method == NULL ? exception_of_member(machine, failure) : load_method(machine, user, method);
    if (exception != NULL || method == NULL)
        return exception;
    machine_require(machine, !method_is_table_gap(method), "it names a gap in a table of methods");
    require_access(machine, may_call(machine, user, method->owner, method));
    exception = user == user->definition ? NULL : load_as_written(machine, user, token);
    if (exception != NULL)
        return exception;
    if (step->opcode == OP_NEWOBJ && method->owner->flags & TYPE_ABSTRACT) {
        machine_require(machine, !deviates(machine->thread, DEVIATION_ABSTRACT_CREATED), DEVIATION_ANY_ANSWER);
        return "System.InvalidOperationException";
    }
    if (!token_is_nil(member_ref_of(user->owner->assembly, token))) {
        if (machine_refuses_reference(machine, method))
            return "System.BadImageFormatException";
        step->method = dispatch_referenced(machine->thread, method);
    }
    if (calls_abstract_directly(step) || (step->method != method && step->method->flags & METHOD_ABSTRACT &&
                                          (step->opcode == OP_CALL || step->opcode == OP_LDFTN)))
        return "System.BadImageFormatException";
    step->generic_virtual =
        step->opcode == OP_CALLVIRT && method->flags & METHOD_VIRTUAL && method->arguments.count != 0;
    const struct type *named = method->owner;
    method = step->method;
    if (!may_call(machine, user, named, checked_method(machine, user, method)) && step->opcode != OP_LDTOKEN)
        machine_throw_late(step, "System.MethodAccessException");
    return step->opcode == OP_LDTOKEN ? NULL : load_signature(machine, machine_signature(machine, method));
}

static const char *resolve_signature(struct machine *machine, const struct method *user, struct token token,
                                     struct step *step)
{
    const struct assembly *assembly = user->owner->assembly;
    const struct signature_node *root = machine_stand_alone(machine, assembly, token);
    machine_require(machine, (root->convention & (CONVENTION_MASK | CONVENTION_GENERIC)) == CONVENTION_DEFAULT,
                    "the model lacks a calling convention");
    step->type = type_from_signature(machine->thread, assembly, token, root, method_context(user));
    machine_require(machine, step->type->kind == KIND_FUNCTION, "a signature is malformed");
    return load_signature(machine, step->type);
}

static enum operand operand_of_token(const struct assembly *assembly, struct token token)
{
    switch (token_table(token)) {
    case TABLE_FIELD:
        return OPERAND_FIELD;
    case TABLE_MEMBER_REF:
        return member_ref_is_field(assembly->lookup, token) ? OPERAND_FIELD : OPERAND_METHOD;
    case TABLE_METHOD_DEF:
    case TABLE_METHOD_SPEC:
        return OPERAND_METHOD;
    default:
        return OPERAND_TYPE;
    }
}

const char *machine_resolve(struct machine *machine, const struct method *user, struct token token, struct step *step)
{
    enum operand operand = il_opcodes[step->opcode].operand;
    if (operand == OPERAND_TOKEN)
        step->number = operand = operand_of_token(user->owner->assembly, token);
    if (operand == OPERAND_TYPE)
        return resolve_type(machine, user, token, step);
    if (operand == OPERAND_SIGNATURE)
        return resolve_signature(machine, user, token, step);
    const char *exception = load_arguments(machine, user, token);
    if (exception == NULL)
        exception = load_parent(machine, user, token, step);
    return exception != NULL ? exception
                             : (operand == OPERAND_FIELD ? resolve_field : resolve_method)(machine, user, token, step);
}
