/* Metadata tables by number (ECMA-335 II.22, and Portable PDB from 0x30), and the tokens that name their rows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum table {
    TABLE_MODULE,
    TABLE_TYPE_REF,
    TABLE_TYPE_DEF,
    TABLE_FIELD_PTR,
    TABLE_FIELD,
    TABLE_METHOD_PTR,
    TABLE_METHOD_DEF,
    TABLE_PARAM_PTR,
    TABLE_PARAM,
    TABLE_INTERFACE_IMPL,
    TABLE_MEMBER_REF,
    TABLE_CONSTANT,
    TABLE_CUSTOM_ATTRIBUTE,
    TABLE_FIELD_MARSHAL,
    TABLE_DECL_SECURITY,
    TABLE_CLASS_LAYOUT,
    TABLE_FIELD_LAYOUT,
    TABLE_STAND_ALONE_SIG,
    TABLE_EVENT_MAP,
    TABLE_EVENT_PTR,
    TABLE_EVENT,
    TABLE_PROPERTY_MAP,
    TABLE_PROPERTY_PTR,
    TABLE_PROPERTY,
    TABLE_METHOD_SEMANTICS,
    TABLE_METHOD_IMPL,
    TABLE_MODULE_REF,
    TABLE_TYPE_SPEC,
    TABLE_IMPL_MAP,
    TABLE_FIELD_RVA,
    TABLE_ENC_LOG,
    TABLE_ENC_MAP,
    TABLE_ASSEMBLY,
    TABLE_ASSEMBLY_PROCESSOR,
    TABLE_ASSEMBLY_OS,
    TABLE_ASSEMBLY_REF,
    TABLE_ASSEMBLY_REF_PROCESSOR,
    TABLE_ASSEMBLY_REF_OS,
    TABLE_FILE,
    TABLE_EXPORTED_TYPE,
    TABLE_MANIFEST_RESOURCE,
    TABLE_NESTED_CLASS,
    TABLE_GENERIC_PARAM,
    TABLE_METHOD_SPEC,
    TABLE_GENERIC_PARAM_CONSTRAINT,
    TABLE_DOCUMENT = 0x30,
    TABLE_METHOD_DEBUG_INFORMATION,
    TABLE_LOCAL_SCOPE,
    TABLE_LOCAL_VARIABLE,
    TABLE_LOCAL_CONSTANT,
    TABLE_IMPORT_SCOPE,
    TABLE_STATE_MACHINE_METHOD,
    TABLE_CUSTOM_DEBUG_INFORMATION,
    TABLE_COUNT,
    TABLE_USER_STRING = 0x70, /* no table: the row of such a token is an offset into #US */
    TABLE_NONE = 0xFF,
};

enum { ROW_LIMIT = 0xFFFFFF };

/* A table and a row number. Rows count from 1; row 0 is nil in every table. */
struct token {
    uint32_t value;
};

#define TOKEN_NIL ((struct token){0})

/* What an index with an unused tag or an oversized row decodes to. It is not nil and names no row. */
#define TOKEN_INVALID ((struct token){0xFFFFFFFF})

static inline struct token token_make(enum table table, uint32_t row)
{
    return row > ROW_LIMIT ? TOKEN_INVALID : (struct token){(uint32_t)table << 24 | row};
}

/* Input can hold any number here, so it may be TABLE_COUNT or more. */
static inline enum table token_table(struct token token)
{
    return (enum table)(token.value >> 24);
}

static inline uint32_t token_row(struct token token)
{
    return token.value & ROW_LIMIT;
}

static inline bool token_is_nil(struct token token)
{
    return token_row(token) == 0;
}

static inline bool token_equal(struct token left, struct token right)
{
    return left.value == right.value;
}

/* Gives the token to put in place of another, and serves to visit tokens too. */
typedef struct token token_mapper(void *context, struct token token);
