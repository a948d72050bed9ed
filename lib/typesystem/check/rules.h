/* The table of rules. Those of type loading come first, from the loader; the checker applies some of them too, where
 * one assembly is enough to decide. */
#pragma once

#include "lib/typesystem/failure.h"

// clang-format off
#define CHECK_RULES(RULE) \
    RULE(UNREADABLE, "unreadable", "II.25", "the file is not a readable assembly") \
    RULE(PE_HEADER, "pe-header", "II.25.2", "a PE header field has a value that it may not have") \
    RULE(PE_SECTION, "pe-section", "II.25.3", "a section is misplaced or has forbidden characteristics") \
    RULE(PE_DIRECTORY, "pe-directory", "II.25.2.3.3", "a data directory is damaged or has no place in an assembly") \
    RULE(CLI_HEADER, "cli-header", "II.25.3.3", "a CLI header field has a value that it may not have") \
    RULE(IL_ONLY, "il-only", "II.25.3.3.1", "the image holds native code that is not ReadyToRun") \
    RULE(METADATA_ROOT, "metadata-root", "II.24.2.1", "the metadata root has a wrong version or reserved field") \
    RULE(STREAM_HEADER, "stream-header", "II.24.2.2", "a stream is unknown, repeated, misaligned or overlaps another") \
    RULE(HEAP_SHAPE, "heap-shape", "II.24.2.3", "a heap does not start or end as it must") \
    RULE(TABLE_HEADER, "table-header", "II.24.2.6", "the table stream has a wrong version, flag or reserved field") \
    RULE(TABLE_FORBIDDEN, "table-forbidden", "II.24.2.6", "a table has no place in this kind of table stream") \
    RULE(ROW_COUNT, "row-count", "II.22.30", "there is not exactly one Module row and one Assembly row, or no type at all") \
    RULE(HEAP_INDEX, "heap-index", "II.22", "a cell points outside its heap") \
    RULE(STRING_ENCODING, "string-encoding", "II.24.2.3", "a name is not UTF-8") \
    RULE(NAME_LENGTH, "name-length", "II.22", "a name is longer than 1,023 bytes") \
    RULE(EMPTY_CELL, "empty-cell", "II.22", "a required name, GUID, blob or reference is empty") \
    RULE(ROW_INDEX, "row-index", "II.22", "a cell names a row that does not exist") \
    RULE(UNDEFINED_FLAGS, "undefined-flags", "II.23.1", "a flags cell has a bit that means nothing") \
    RULE(LIST_RANGE, "list-range", "II.22", "member lists do not divide their table in order") \
    RULE(POINTER_TABLE, "pointer-table", "II.24.2.6", "a Ptr table does not name each member once") \
    RULE(SORT_ORDER, "sort-order", "II.22", "a table is not sorted by its key") \
    RULE(DUPLICATE_ROW, "duplicate-row", "II.22", "two rows have the same key") \
    RULE(SIGNATURE_TRAILING, "signature-trailing", "II.23.2", "bytes follow the end of a signature") \
    RULE(SIGNATURE_CONVENTION, "signature-convention", "II.23.2.3", "a calling convention is not allowed here") \
    RULE(SIGNATURE_ELEMENT, "signature-element", "II.23.2.12", "void, a byref, typedref, pinned or a sentinel is misplaced") \
    RULE(SIGNATURE_SHORT_FORM, "signature-short-form", "II.23.2.16", "a built-in type is written as a token") \
    RULE(ARRAY_SHAPE, "array-shape", "II.23.2.13", "an array's rank is not 1 to 32, or it has more bounds than dimensions") \
    RULE(OPEN_GENERIC, "open-generic", "II.9.4", "a generic type or method is used without arguments") \
    RULE(MODULE_TYPE, "module-type", "II.10.8", "<Module> is not a plain holder of static members") \
    RULE(NESTING, "nesting", "II.22.32", "a type's visibility or place does not suit its nesting") \
    RULE(TYPE_REF_SCOPE, "type-ref-scope", "II.22.38", "a TypeRef's scope does not lead to a type") \
    RULE(GENERIC_PARAMETER, "generic-parameter", "II.22.20", "generic parameters are misnumbered or have contradictory flags") \
    RULE(CONSTRAINT_TYPE, "constraint-type", "II.22.21", "a constraint is no class, interface or generic parameter") \
    RULE(FLAG_AND_ROW, "flag-and-row", "II.22", "a flag promises a row in another table, or the row lacks its flag") \
    RULE(FIELD_OFFSET, "field-offset", "II.22.16", "a field with an offset is static or not in an explicit layout") \
    RULE(FIELD_DATA, "field-data", "II.22.18", "a field's initial data lies outside the image or has an unfit type") \
    RULE(METHOD_BODY, "method-body", "II.22.26", "a method lacks the body that its flags call for, or has one too many") \
    RULE(RUNTIME_ATTRIBUTE, "runtime-attribute", "runtime", "a method does not suit an attribute that the runtime acts on") \
    RULE(CONSTRUCTOR, "constructor", "II.10.5", "a constructor has the wrong flags or signature") \
    RULE(PARAMETER_SEQUENCE, "parameter-sequence", "II.22.33", "a Param row is out of order or past the signature") \
    RULE(MEMBER_REF_PARENT, "member-ref-parent", "II.22.25", "a MemberRef's parent cannot have such a member") \
    RULE(ACCESSOR, "accessor", "II.22.28", "an accessor does not suit its property or event") \
    RULE(EVENT, "event", "II.22.13", "an event lacks its add or remove method, or its type is no class") \
    RULE(PLATFORM_INVOKE, "platform-invoke", "II.22.22", "an import is no static method or has contradictory flags") \
    RULE(CONSTANT, "constant", "II.22.9", "a constant's type is unknown or its value has the wrong size") \
    RULE(ATTRIBUTE_CONSTRUCTOR, "attribute-constructor", "II.22.10", "an attribute names no constructor that an attribute can have") \
    RULE(ATTRIBUTE_VALUE, "attribute-value", "II.23.3", "an attribute's blob does not match its constructor") \
    RULE(ATTRIBUTE_MEMBER, "attribute-member", "II.22.10", "a named argument is no field or property of its attribute") \
    RULE(MARSHALLING, "marshalling", "II.23.4", "a marshalling descriptor is malformed or does not suit its type") \
    RULE(SECURITY, "security", "II.22.11", "a security action is unknown or its permission set is malformed") \
    RULE(ASSEMBLY_IDENTITY, "assembly-identity", "II.22.2", "an assembly's name, culture, key or hash algorithm is malformed") \
    RULE(ASSEMBLY_VERSION, "assembly-version", "II.6.2.1", "a referenced assembly is older than the reference, or of another culture") \
    RULE(FILE_NAME, "file-name", "II.22.19", "a file's name is a path") \
    RULE(EXPORTED_TYPE, "exported-type", "II.22.14", "an exported type's flags, name or place do not suit its implementation") \
    RULE(RESOURCE, "resource", "II.22.24", "a resource has no visibility or lies outside its file") \
    RULE(ENTRY_POINT, "entry-point", "II.15.4.1.2", "the entry point is no method that can start a program") \
    RULE(BODY_HEADER, "body-header", "II.25.4", "a method body's header or exception table is malformed") \
    RULE(LOCALS, "locals", "II.25.4.3", "a method's locals token names no signature of locals") \
    RULE(OPCODE, "opcode", "III.1.2", "an instruction is unknown or cut off") \
    RULE(OPERAND_TOKEN, "operand-token", "III.1.9", "an instruction's token names nothing of the kind that it takes") \
    RULE(OPERAND_TYPE, "operand-type", "III.4", "an instruction cannot work on that type") \
    RULE(OPERAND_FIELD, "operand-field", "III.4.14", "an instruction cannot work on that field") \
    RULE(OPERAND_METHOD, "operand-method", "III.3.19", "an instruction cannot work on that method") \
    RULE(VARIABLE_INDEX, "variable-index", "III.3.38", "an instruction names an argument or a local that is not there") \
    RULE(BRANCH_TARGET, "branch-target", "III.1.7.2", "a branch does not lead to the start of an instruction") \
    RULE(PREFIX, "prefix", "III.2", "a prefix is repeated, has a bad operand or precedes the wrong instruction") \
    RULE(STATIC_CALL, "static-call", "III.2.1", "a static virtual method is called on a type that lacks its interface") \
    RULE(FALLS_OFF, "falls-off", "III.1.7.1", "control runs past the end of the code") \
    RULE(CLAUSE_RANGE, "clause-range", "II.25.4.6", "an exception clause has an unknown kind or does not cover whole instructions") \
    RULE(CLAUSE_NESTING, "clause-nesting", "I.12.4.2.7", "exception blocks overlap, are out of order or are apart from their handlers") \
    RULE(REGION_TRANSFER, "region-transfer", "I.12.4.2.8", "control enters or leaves an exception block in a forbidden way") \
    RULE(REGION_INSTRUCTION, "region-instruction", "I.12.4.2.8", "an instruction stands in the wrong kind of exception block") \
    RULE(STACK_UNDERFLOW, "stack-underflow", "III.1.7", "an instruction takes more than the stack holds") \
    RULE(MAX_STACK, "max-stack", "III.1.7.4", "the stack grows past the method's declared maximum") \
    RULE(STACK_LEFTOVER, "stack-leftover", "III.1.7", "the stack is not empty where it must be") \
    RULE(STACK_KIND, "stack-kind", "III.1.5", "an instruction gets a kind of value that it does not take") \
    RULE(STACK_MERGE, "stack-merge", "III.1.8.1.3", "two paths reach an instruction with different stacks") \
    RULE(TOO_COSTLY, "too-costly", "budget", "checking takes more steps than the size of the file allows")
// clang-format on

/* A load rule has the same number here. */
enum rule {
#define RULE(enumerator, name, section, text) RULE_##enumerator,
    LOAD_RULES(RULE) CHECK_RULES(RULE)
#undef RULE
        RULE_COUNT
};

struct rule_text {
    const char *name, *section, *text;
};

extern const struct rule_text check_rules[RULE_COUNT];
