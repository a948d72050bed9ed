/* Names as ilasm reads them (ECMA-335 II.5.2 and II.5.3). */
#include "lib/base/text.h"
#include "lib/metadata/listing/printer.h"

enum { KEYWORD_SIZE_LIMIT = 24 };

/* The words without a dot that ilasm reserves. */
static const char keywords[] =
    " abstract add aggressiveinlining aggressiveoptimization algorithm alignment amd64 and ansi any arglist arm arm64 "
    "array as assembly assert async at auto autochar beforefieldinit beq bestfit bge bgt ble blob blob_object blt "
    "bool box br break brfalse brinst brnull brtrue brzero bstr byreflike bytearray byvalstr call callconv calli "
    "callmostderived callvirt carray castclass catch cdecl ceq cf cgt char charmaperror cil ckfinite class clsid clt "
    "codelabel constraint cpblk cpobj currency custom date decimal default demand deny div dup endfault endfilter "
    "endfinally endmac enum error explicit extended extends extern false famandassem family famorassem fastcall "
    "fault field filetime filter final finally fixed flags float float32 float64 forwarder forwardref fromunmanaged "
    "handler hidebysig hresult idispatch iidparam il illegal implements import in inheritcheck init initblk initobj "
    "initonly instance int int16 int32 int64 int8 interface internalcall isinst iunknown jmp lasterr ldarg ldarga "
    "ldelem ldelema ldfld ldflda ldftn ldlen ldloc ldloca ldnull ldobj ldsfld ldsflda ldstr ldtoken ldvirtftn leave "
    "legacy library linkcheck literal localloc lpstr lpstruct lptstr lpvoid lpwstr managed marshal mdtoken method "
    "mkrefany modopt modreq mul native neg nested newarr newobj newslot noinlining nomangle nometadata noncasdemand "
    "noncasinheritance noncaslinkdemand nooptimization nop noplatform not notserialized null nullref object "
    "objectref off on opt optil or out permitonly pinned pinvokeimpl pop prefix1 prefix2 prefix3 prefix4 prefix5 "
    "prefix6 prefix7 prefixref prejitdeny prejitgrant preservesig private privatescope property public record refany "
    "refanytype refanyval rem reqmin reqopt reqrefuse reqsecobj request ret retainappdomain retargetable rethrow "
    "rtspecialname runtime safearray sealed sequential serializable shl shr sizeof specialname starg static stdcall "
    "stelem stfld stloc stobj storage stored_object stream streamed_object strict string struct stsfld sub switch "
    "synchronized syschar sysstring tbstr thiscall throw tls to true type typedref uint uint16 uint32 uint64 uint8 "
    "unbox unicode unmanaged unmanagedexp unsigned unused userdefined value valuetype vararg variant vector virtual "
    "void wchar winapi windowsruntime with x86 xor ";

static bool is_lower_case(uint8_t letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_keyword(struct bytes name)
{
    if (name.size > KEYWORD_SIZE_LIMIT || !is_lower_case(name.data[0]))
        return false;
    char padded[KEYWORD_SIZE_LIMIT + 3] = " ";
    memcpy(padded + 1, name.data, name.size);
    padded[name.size + 1] = ' ';
    return strstr(keywords, padded) != NULL;
}

/* Identifiers joined by dots. Those in lower case are quoted, since an opcode or a keyword may be among them. */
static bool is_bare(struct bytes name)
{
    bool at_start = true, dotted = false;
    for (size_t index = 0; index < name.size; index++) {
        uint8_t letter = name.data[index];
        bool inner = (letter >= '0' && letter <= '9') || letter == '`' || letter == '.';
        if (!is_lower_case(letter | 0x20) && letter != '_' && (at_start || !inner))
            return false;
        at_start = letter == '.';
        dotted |= at_start;
    }
    return !at_start && (dotted ? !is_lower_case(name.data[0]) : !is_keyword(name));
}

static void print_escaped(struct printer *printer, struct bytes text, char quote)
{
    while (text.size != 0 && printer->budget != 0) {
        uint32_t code = 0;
        size_t size = text_character(text, &code);
        if (size == 1 && (code == '\n' || code == '\t' || code == '\r')) {
            print_text(printer, code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r");
        } else if (size == 0 || !text_is_harmless(code)) {
            print_format(printer, "\\%03o", text.data[0]);
            size = 1;
        } else {
            print_text(printer, code == '\\' || code == (uint32_t)quote ? "\\" : "");
            print_bytes(printer, bytes_slice(text, 0, size));
        }
        text = bytes_from(text, size);
    }
}

void print_quoted(struct printer *printer, struct bytes text, char quote)
{
    const char mark[] = {quote, '\0'};
    print_text(printer, mark);
    print_escaped(printer, text, quote);
    print_text(printer, mark);
}

static void print_if_outside(struct printer *printer, struct bytes item, struct token row, enum column column)
{
    if (item.data == NULL)
        print_fault(printer, "%s 0x%X lies outside #Strings", schema_column(column)->name,
                    image_cell(printer->image, row, column));
}

void print_name(struct printer *printer, struct token row, enum column column)
{
    struct bytes name = printer_item(printer, row, column);
    bool of_method = column == METHOD_DEF_NAME || column == MEMBER_REF_NAME;
    if (is_bare(name) || (of_method && (bytes_are(name, ".ctor") || bytes_are(name, ".cctor"))))
        print_bytes(printer, name);
    else
        print_quoted(printer, name, '\'');
    print_if_outside(printer, name, row, column);
}

void print_full_name(struct printer *printer, struct token row)
{
    enum column column = token_table(row) == TABLE_TYPE_DEF   ? TYPE_DEF_NAME
                         : token_table(row) == TABLE_TYPE_REF ? TYPE_REF_NAME
                                                              : EXPORTED_TYPE_NAME;
    /* In all three tables, the namespace follows the name. */
    struct bytes name = printer_item(printer, row, column), space = printer_item(printer, row, column + 1);
    bool bare = is_bare(name) && (space.size == 0 || (is_bare(space) && !is_lower_case(space.data[0])));
    if (bare) {
        print_bytes(printer, space);
        print_text(printer, space.size == 0 ? "" : ".");
        print_bytes(printer, name);
    } else {
        print_text(printer, "'");
        print_escaped(printer, space, '\'');
        print_text(printer, space.size == 0 ? "" : ".");
        print_escaped(printer, name, '\'');
        print_text(printer, "'");
    }
    if (space.size != 0 && name.size != 0 && memchr(name.data, '.', name.size) != NULL)
        print_format(printer, " /* the namespace is the first %zu bytes */", space.size);
    else if (name.size != 0 && memchr(name.data, '.', name.size) != NULL)
        print_text(printer, " /* in no namespace */");
    print_if_outside(printer, space, row, column + 1);
    print_if_outside(printer, name, row, column);
}

void print_assembly_alias(struct printer *printer, struct token reference)
{
    if (map_get(&printer->assembly_refs, printer_item(printer, reference, ASSEMBLY_REF_NAME), 0) == reference.value)
        print_name(printer, reference, ASSEMBLY_REF_NAME);
    else
        print_format(printer, "AssemblyRef_%u", token_row(reference));
}

void print_token(struct printer *printer, struct token token)
{
    if (token_table(token) < TABLE_COUNT && schema_tables[token_table(token)].name != NULL)
        print_format(printer, "%s#%u", schema_tables[token_table(token)].name, token_row(token));
    else
        print_format(printer, "0x%08X", token.value);
}

void print_bad_token(struct printer *printer, struct token token)
{
    print_token(printer, token);
    print_fault(printer, image_has(printer->image, token) ? "a row of the wrong table" : "no such row");
}
