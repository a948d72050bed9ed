/* A small valid assembly for tests to break. Its tokens are fixed, so tests can write signatures and IL as literals. */
#pragma once

#include "lib/metadata/flags.h"
#include "lib/metadata/module.h"

// clang-format off
enum sample_token {
    REF_OBJECT = 0x01000001, REF_VALUE_TYPE, REF_ENUM, REF_DELEGATE, REF_EXCEPTION, REF_INT32,
    THE_MODULE_TYPE = 0x02000001,
    THE_CLASS,     /* 0x08 in a signature */
    THE_STRUCT,    /* 0x0C */
    THE_INTERFACE, /* 0x10 */
    THE_ENUM,      /* 0x14 */
    THE_GENERIC,   /* 0x18: a class with one parameter */
    THE_DELEGATE,
    CLASS_FIELD = 0x04000001, STATIC_FIELD, STRUCT_FIELD, ENUM_FIELD, /* all int32 */
    RUN = 0x06000001,  /* static void Run(int32, object), with the locals int32, the struct and float64 */
    CLASS_CONSTRUCTOR, /* takes an int32 */
    CLASS_METHOD,      /* virtual void Do() */
    INTERFACE_METHOD,  /* abstract void Do() */
    GENERIC_METHOD,    /* static !0 Get() */
    DELEGATE_CONSTRUCTOR, DELEGATE_INVOKE,
    OBJECT_CONSTRUCTOR = 0x0A000001,
    RUN_LOCALS = 0x11000001,
    THE_ASSEMBLY = 0x20000001,
    REF_MSCORLIB = 0x23000001,
    THE_PARAMETER = 0x2A000001,
};
// clang-format on

struct module *sample_create(struct arena *arena);

/* One cell: a number, a token or bytes. */
struct setting {
    enum column column;
    uint32_t value;
    struct bytes bytes;
};

/* A list of settings ends at a column of 0. Both return the row's token. */
uint32_t sample_set(struct module *module, uint32_t row, const struct setting *settings);
uint32_t sample_add(struct module *module, uint32_t owner, const struct setting *settings);

/* These work on a variable named `module`. ADD takes the table from its first setting; `owner` is 0 for most tables. */
#define SET(row, ...) sample_set(module, row, (struct setting[]){__VA_ARGS__, {0}})
#define ADD(owner, ...) sample_add(module, owner, (struct setting[]){__VA_ARGS__, {0}})
#define IS(name, number)                                                                                               \
    {                                                                                                                  \
        .column = (name), .value = (uint32_t)(number)                                                                  \
    }
#define HOLDS(name, literal)                                                                                           \
    {                                                                                                                  \
        .column = (name), .bytes = BYTES(literal)                                                                      \
    }

/* A method with a body that throws, unless its flags say that it has none. */
uint32_t sample_method(struct module *module, uint32_t owner, uint32_t flags, const char *name, struct bytes signature);
uint32_t sample_type(struct module *module, uint32_t flags, const char *name, uint32_t base);
uint32_t sample_field(struct module *module, uint32_t owner, uint32_t flags, const char *name, struct bytes signature);

/* Gives Run this code, and returns its body for further changes. */
struct body *sample_code(struct module *module, struct bytes code);
