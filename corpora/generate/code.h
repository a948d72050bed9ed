/* Writes a method's IL. Any number of bodies can be under way at once. */
#pragma once

#include "corpora/generate/form.h"

struct label {
    uint32_t index;
};

struct branch {
    uint32_t end;  /* of its four-byte operand */
    uint32_t next; /* the instruction that it counts from */
    struct label target;
};

struct code {
    struct module *module;
    struct row *method;
    uint16_t max_stack; /* 8 unless it is raised */
    struct buffer out;
    VECTOR(const struct form *) locals; /* they start zeroed */
    VECTOR(uint32_t) labels;
    VECTOR(struct branch) branches;
    VECTOR(struct clause) clauses;
};

struct code *code_begin(struct module *module, struct row *method);

/* Gives the method its body, and returns the method. code_return emits `ret` first. */
struct row *code_end(struct code *code);
struct row *code_return(struct code *code);

uint32_t code_local(struct code *code, const struct form *type);

void emit(struct code *code, enum opcode opcode);
void emit_operand(struct code *code, enum opcode opcode, uint64_t operand);
void emit_token(struct code *code, enum opcode opcode, struct token token);
void emit_type(struct code *code, enum opcode opcode, const struct form *type);

/* With the token that member_on gives. */
void emit_member(struct code *code, enum opcode opcode, const struct row *member, const struct form *owner);

/* These take the shortest instruction. */
void emit_int(struct code *code, int32_t value);
void emit_argument(struct code *code, uint32_t index);
void emit_load(struct code *code, uint32_t local);
void emit_store(struct code *code, uint32_t local);
void emit_address(struct code *code, uint32_t local);

/* `text` is ASCII. */
void emit_string(struct code *code, const char *text);
void emit_calli(struct code *code, const struct form *signature);

/* A constant of a primitive or pointer type, cut down to it. */
void emit_number(struct code *code, const struct form *type, int64_t value);
void emit_real(struct code *code, const struct form *type, double value);

/* The System.Type of a type. */
void emit_type_of(struct code *code, const struct form *type);

/* From a target and a function pointer. */
void emit_new_delegate(struct code *code, const struct form *type);

/* The zero of any type. */
void emit_default(struct code *code, const struct form *type);

/* `opcode` is a long branch or `leave`. A label can be placed before or after its branches. */
struct label code_label(struct code *code);
void code_place(struct code *code, struct label label);
void emit_branch(struct code *code, enum opcode opcode, struct label target);
void emit_switch(struct code *code, const struct label *targets, uint32_t count);

/* code_try; the guarded code; code_catch or code_finally; the handler; code_end_try. They emit `leave` and
 * `endfinally`, and nest. A catch starts with the exception on the stack. */
struct guarded {
    struct clause clause;
    struct label after;
};
struct guarded code_try(struct code *code);
void code_catch(struct code *code, struct guarded *guarded, const struct form *exception);
void code_finally(struct code *code, struct guarded *guarded);
void code_fault(struct code *code, struct guarded *guarded);

/* In place of code_catch: code_filter; code that turns the exception into 0 or 1; code_end_filter. */
void code_filter(struct code *code, struct guarded *guarded);
void code_end_filter(struct code *code, struct guarded *guarded);

void code_end_try(struct code *code, struct guarded *guarded);
