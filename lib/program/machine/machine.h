/* What the files of the IL interpreter share. docs/typesystem.md describes it.
 *
 * Throwing an exception and giving up both leave by longjmp. All memory is in arenas, so nothing needs cleaning up. */
#pragma once

#include "lib/metadata/body.h"
#include "lib/metadata/flags.h"
#include "lib/program/machine/value.h"
#include "lib/program/predict.h"
#include "lib/typesystem/deviation.h"
#include "lib/typesystem/dispatch.h"

#include <setjmp.h>

struct step;

/* What an opcode does. `element` stands for the type that its name holds, and `number` for the number. */
struct operation {
    void (*run)(struct machine *machine, const struct step *step);
    enum element element;
    int number;
};

/* Each file has the opcodes of its subject. */
typedef const struct operation operation_table[OPCODE_LIMIT];
extern operation_table machine_flow_operations, machine_number_operations, machine_pointer_operations,
    machine_object_operations, machine_array_operations, machine_call_operations, machine_exception_operations;

/* An instruction with its prefixes, and with its operand resolved. */
struct step {
    void (*run)(struct machine *machine, const struct step *step); /* NULL where no path leads */
    enum opcode opcode;
    uint32_t offset;
    int64_t number;          /* a constant's bits, a variable's index, a token or a count of targets */
    const struct type *type; /* for calli, the signature */
    const struct type *constrained;
    union {
        const struct method *method;
        const struct field *field;
        const uint32_t *targets; /* indexes of steps */
        const char *exception;   /* what the step throws in place of running */
    };
    bool tail, read_only;
    bool generic_virtual; /* callvirt of a generic virtual method */
    bool looked_up;       /* an operand holds a type argument over which the code is shared */
};

struct variable {
    const struct type *type;
    bool pinned;
    bool fails; /* its own type does not load */
};

/* One instantiation of a method, as the JIT would compile it. */
struct code {
    const struct method *method;
    const char *exception; /* what compiling it throws; so do the steps at fault */
    const struct body *body;
    struct step *steps;
    uint32_t step_count;
    struct variable *variables; /* `this`, the parameters, then the locals */
    uint32_t argument_count, variable_count;
    const struct type *result;
    bool inlinable;
};

/* A method with all its arguments, `this` first. */
struct invocation {
    const struct method *method;
    struct value *arguments;
    uint32_t count;
};

struct frame {
    const struct code *code;
    struct block **variables;
    struct object **caught;           /* by clause */
    VECTOR(struct block *) allocated; /* by localloc */
    struct invocation successor;      /* of a tail call or a jmp */
};

/* A run of a method's body, or of one of its filters or finally blocks. Without a frame, it catches everything. */
struct activation {
    struct activation *caller;
    struct frame *frame;
    const struct clause *clause; /* whose filter or block it runs; NULL for the body */
    uint32_t position;           /* the offset of the current step */
    uint32_t first_clause;       /* those before it are done with, while a finally block runs */
    uint32_t next;               /* the index of the next step */
    struct value *stack;
    uint32_t height;
    bool done;
    struct object *exception; /* on landing */
    jmp_buf landing;
};

struct machine {
    struct program *program;
    struct loader_thread *thread;
    struct arena *arena;
    const struct coverage *coverage;
    size_t observation;

    struct activation *top;
    unsigned nesting;   /* activations on the C stack */
    uint64_t steps;     /* that are left */
    const char *reason; /* NULL for a crash */
    unsigned inlining;  /* callees that are being compiled for their callers */
    jmp_buf escape;

    struct map records;             /* what is known of each type, method and string */
    VECTOR(struct value) addresses; /* memory holds a reference or a pointer as its index here */

    bool ran_default; /* some default method has been compiled */

    VECTOR(struct statics *) statics;
    struct statics *initializing; /* the innermost type whose static constructor runs */
    uint64_t effects;             /* a count of the writes that later code can see */
    bool untimely;                /* a beforefieldinit constructor is among those that run */
    bool lost;                    /* an observation was given up halfway, so static fields may hold anything */
};

/* machine.c */

/* Ends the observation without an answer. `reason` outlives the machine. */
_Noreturn void machine_give_up(struct machine *machine, const char *reason);

/* Ends it as a crash of the process. */
_Noreturn void machine_crash(struct machine *machine);

static inline void machine_require(struct machine *machine, bool condition, const char *reason)
{
    if (!condition)
        machine_give_up(machine, reason);
}

extern const char *const machine_doubts[DOUBT_COUNT];

/* Gives up once time or memory is spent. */
void machine_spend(struct machine *machine, uint64_t steps);

void machine_push(struct machine *machine, struct value value);
struct value machine_pop(struct machine *machine);

/* An int32 or a native int that is beyond doubt. */
int64_t machine_index(struct machine *machine, struct value value);

/* NULL for a null reference. */
struct object *machine_object_or_null(struct machine *machine, struct value value);

/* Throws on a null reference. */
struct object *machine_object_of(struct machine *machine, struct value value);

/* What was noted about `subject` under `topic`, which is a literal; or NULL. */
void *machine_recall(struct machine *machine, struct bytes topic, const void *subject);
void machine_note(struct machine *machine, struct bytes topic, const void *subject, const void *record);

/* A type of the core library that loads, by its full name. */
const struct type *machine_core_type(struct machine *machine, const char *name);

/* Whether it comes from the framework, and not from the program's own files. */
bool machine_is_framework(const struct machine *machine, const struct type *type);

/* The method without parameters of that name that the type declares, or NULL. */
const struct method *machine_find_method(struct machine *machine, const struct type *type, const char *name);

/* Whether code over it is shared among reference types. */
bool machine_is_shared(const struct type *type);
bool machine_is_shared_method(const struct method *method);

/* code.c and operand.c */

const struct code *machine_compile(struct machine *machine, const struct method *method);

/* The index of the step at an offset. */
uint32_t machine_step_at(struct machine *machine, const struct code *code, int64_t offset);

/* Fills in the step's operand. Returns the name of the exception that this throws, or NULL. */
const char *machine_resolve(struct machine *machine, const struct method *user, struct token token, struct step *step);

/* Makes the step throw in place of running. */
void machine_throw_late(struct step *step, const char *exception);

/* The name of the exception that loading the type throws, or NULL. */
const char *machine_load_type(struct machine *machine, const struct type *type);

/* These give up on what is malformed, and the first on any but the default calling convention. */
const struct type *machine_signature(struct machine *machine, const struct method *method);
const struct signature_node *machine_stand_alone(struct machine *machine, const struct assembly *assembly,
                                                 struct token token);

/* flow.c */

/* Runs the IL of a method. `invocation` becomes the call that takes its place, or one without a method. */
struct value machine_interpret(struct machine *machine, struct invocation *invocation);

/* Runs a filter or a finally block. A filter gets `exception`, and gives its verdict. */
struct value machine_run_clause(struct machine *machine, struct frame *frame, const struct clause *clause,
                                struct object *exception);

/* Its variables are gone. */
void machine_close_frame(const struct frame *frame);

/* exception.c */

_Noreturn void machine_throw(struct machine *machine, struct object *exception);

/* A new exception of the core library, by its full name. */
_Noreturn void machine_raise(struct machine *machine, const char *name);

/* What `action` throws, or NULL. */
struct object *machine_try(struct machine *machine, void (*action)(struct machine *machine, void *context),
                           void *context);

/* The same for a call. `result` may be NULL. */
struct object *machine_try_call(struct machine *machine, struct invocation invocation, struct value *result);

/* compare.c */

enum relation { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_GREATER = 4, RELATION_UNSIGNED = 8 };

/* 1 if one of the `relations` holds, as an int32. RELATION_UNSIGNED also makes it hold for NaN. */
struct value machine_compare(struct machine *machine, struct value left, struct value right, int relations);

/* The kind that two integers are computed in (III.1.5). */
enum value_kind machine_common_kind(struct machine *machine, struct value left, struct value right);

/* convert.c */

enum conversion { CONVERSION_CHECKED = 1, CONVERSION_UNSIGNED = 2 };

struct value machine_convert(struct machine *machine, struct value value, enum element element, int conversion);

/* The low bits that an integer type keeps, as the stack holds them. */
struct value machine_narrow(int64_t number, enum element element, enum doubt doubt);

/* object.c and box.c */

struct object *machine_allocate(struct machine *machine, const struct type *type);
struct value machine_box(struct machine *machine, const struct type *type, struct value value);

/* What castclass and isinst ask of an object that is not null. */
bool machine_is_instance(struct machine *machine, struct value value, const struct type *type);

const struct pointer *machine_unbox(struct machine *machine, struct value value, const struct type *type);
struct value machine_unbox_any(struct machine *machine, struct value value, const struct type *type);
struct value machine_cast(struct machine *machine, struct value value, const struct type *type);

/* The one System.Type for a type, and the RuntimeTypeHandle that holds it. */
struct object *machine_type_object(struct machine *machine, const struct type *type);
struct value machine_type_handle(struct machine *machine, const struct type *type);

/* What a handle holds. */
struct object *machine_handle_object(struct machine *machine, struct value handle);

/* array.c */

/* A constructor, Get, Set or Address. A constructor has no `this`, and returns the array. */
struct value machine_array_method(struct machine *machine, struct invocation invocation, bool read_only);
/* Throws unless the operands, an array and its indexes, name an element. */
void machine_check_element(struct machine *machine, const struct value *operands, uint32_t rank,
                           const struct type *type);

/* A method of a generic collection interface on a vector. */
struct value machine_vector_method(struct machine *machine, struct invocation invocation);

/* statics.c */

/* Runs the static constructor if it has not started yet, and throws if it failed. */
void machine_initialize(struct machine *machine, const struct type *type);

/* What entering a method does about the static constructor of its type. */
void machine_initialize_for(struct machine *machine, const struct method *method);

/* Code that names a static field may run a beforefieldinit constructor without ever reaching the field. */
void machine_mention_statics(struct machine *machine, const struct type *type);
void machine_initialize_mentioned(struct machine *machine);

struct block *machine_static_field(struct machine *machine, const struct field *field);

/* Gives up if a read whose value is not used might not start the static constructor. */
void machine_check_dropped_read(struct machine *machine, const struct field *field);

/* The bytes of a field with an RVA. */
struct bytes machine_field_data(struct machine *machine, const struct field *field);

/* These give up where the moment at which a beforefieldinit constructor runs could show. */
void machine_check_read(struct machine *machine, struct block *block);
void machine_check_write(struct machine *machine, struct block *block);

/* After giving up halfway. */
void machine_lose_statics(struct machine *machine);

/* call.c, target.c and delegate.c */

struct value machine_invoke(struct machine *machine, struct invocation invocation);

/* What newobj makes with a constructor, whose first argument this fills in. */
struct value machine_construct(struct machine *machine, struct invocation invocation);

/* Whether a value of one type can be handed on as the other without any code. */
bool machine_passes_as(struct machine *machine, const struct type *from, const struct type *to);

enum call_way {
    WAY_CALLVIRT,
    WAY_LDVIRTFTN,
    WAY_CONSTRAINED,
    WAY_STATIC,
    WAY_STATIC_LDFTN,
    WAY_OPEN_DELEGATE,
};

/* A virtual call, with what a compiler could know about it. */
struct call_site {
    enum call_way way;
    const struct method *method;
    const struct type *receiver; /* its exact type */
    const struct type *declared; /* what the calling code takes the receiver for; may be NULL */
    bool known;                  /* the exact type follows from an allocation or from `constrained.` */
    bool looked_up;              /* shared code finds the constrained type, or the method's owner, only at run time */
};

/* Every virtual call goes through here. Throws where there is no target. For a vector's generic interfaces, the target
 * is the interface's own method. */
const struct method *machine_find_target(struct machine *machine, struct call_site site);

/* The same for a call on an object. Throws on null. */
const struct method *machine_find_target_on(struct machine *machine, enum call_way way, const struct method *method,
                                            struct value receiver);

/* Whether a constrained call boxes its value whatever the target is. Throws where it should, and cannot. */
bool machine_boxes_receiver(struct machine *machine, struct call_site site);

/* An object as the `this` of a method, which is a byref where that belongs to a value type. */
struct value machine_this(struct machine *machine, const struct method *method, struct value receiver);

struct value machine_new_delegate(struct machine *machine, const struct type *type, struct value target,
                                  struct value function);

/* The call that a delegate's Invoke makes. */
struct invocation machine_open_delegate(struct machine *machine, struct invocation invoke);

/* library.c */

/* Runs a method of the framework. False if its own IL is to be interpreted. */
bool machine_run_library(struct machine *machine, struct invocation invocation, struct value *result);

/* causes.c: each does nothing unless a switch is on. */

struct call_target machine_imitate_call(struct machine *machine, struct call_site site, struct call_target exact);
bool machine_refuses_reference(struct machine *machine, const struct method *method);
void machine_imitate_function(struct machine *machine, const struct method *method);
void machine_imitate_delegate(struct machine *machine, struct value function);

/* Whether ldvirtftn gives the method that it names, without a look at a receiver that is null. */
bool machine_skips_pointer_check(struct machine *machine, struct value receiver);

/* GetType on null, if it is compared with a type, gets some other receiver. */
void machine_imitate_type_test(struct machine *machine, struct invocation invocation);

/* Whether the running cast, which fails, goes unchecked. */
bool machine_drops_cast(struct machine *machine, const struct object *object);

/* The type with a stand-in for __Canon for each argument that is a reference type. */
const struct type *machine_shared_form(struct machine *machine, const struct type *type);

/* The opcode some steps after the running one; OPCODE_LIMIT if there is none. */
enum opcode machine_opcode_ahead(const struct machine *machine, uint32_t distance);

/* causes_of_values.c */

/* Before an ArrayTypeMismatchException, where the code takes the elements for `seen`;
 * before a virtual call; and before an instance field is used. */
void machine_imitate_mismatch(struct machine *machine, const struct type *array, const struct type *seen);
/* Call it before an instruction throws: the checks of a later store into a general array may throw first. */
void machine_imitate_early_check(struct machine *machine);
void machine_imitate_overload(struct machine *machine, const struct method *method);
void machine_imitate_layout(struct machine *machine, const struct type *owner);

/* Whether a cast that passes is taken to fail. */
bool machine_loses_interfaces(struct machine *machine, const struct type *from, const struct type *to);
void machine_note_allocation(struct machine *machine, const struct type *type);

/* coverage.c */

enum area {
    AREA_ROUTE,
    AREA_CALL,
    AREA_DELEGATE,
    AREA_CAST,
    AREA_BOX,
    AREA_LAYOUT,
    AREA_FIELD,
    AREA_ARRAY,
    AREA_LOAD,
    AREA_STATICS,
    AREA_EXCEPTION,
    AREA_LIBRARY
};

/* Reports the part that an area and some small numbers stand for. They are not evaluated if nobody listens. */
#define MACHINE_COVER(machine, ...)                                                                                    \
    do {                                                                                                               \
        if ((machine)->coverage != NULL) {                                                                             \
            const uint64_t facts_[] = {__VA_ARGS__};                                                                   \
            machine_cover(machine, facts_, COUNT_OF(facts_));                                                          \
        }                                                                                                              \
    } while (0)

void machine_cover(struct machine *machine, const uint64_t *facts, size_t count);

/* One of a few dozen sorts of type. 0 for NULL. */
uint64_t machine_type_sort(const struct type *type);

/* Whether the running method is not generic, has code of its own, or shares it. */
uint64_t machine_sharing(const struct machine *machine);

/* Of the running step; OPCODE_LIMIT if there is none. */
enum opcode machine_opcode(const struct machine *machine);

void machine_cover_call(struct machine *machine, struct call_site site, struct call_target target);
void machine_cover_cast(struct machine *machine, struct value value, const struct type *to);
void machine_cover_layout(struct machine *machine, const struct type *type);
