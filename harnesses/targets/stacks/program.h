/* Names the functions of an ELF file, stripped or not. */
#pragma once

#include "lib/base/bytes.h"

#include <elfutils/libdwfl.h>
#include <glib.h>

/* The name of the function around `pc`, which lasts as long as the process. It is the first of: its name in
 * NativeAOT's stack-trace metadata; its symbol; FILE#HASH, from its code. Any thread may call this. */
const char *program_function(Dwfl_Module *module, Dwarf_Addr pc);

/* The loaded bytes of a file from an address on, or BYTES_NONE. */
struct bytes program_at(Elf *elf, uint64_t address);

/* Adds the methods that a NativeAOT program lists for its own stack traces: names by start address, interned in
 * `strings`. */
void native_aot_names(Elf *elf, GHashTable *names, GStringChunk *strings);
