/* Small assemblies from a few words, for tests of types. Nothing is checked, so a sketch can break any rule.
 *
 *   interface I<+T> { abstract !0 Get(); }
 *   abstract class A<class T where I<!0>> : [lib]Base implements I<string>, System.IDisposable {
 *       static field int count;
 *       newslot string Name(int, !0[]) overrides I<string>::Get !0();
 *   }
 *   explicit struct S pack 4 size 16 { field object first at 0; }
 *   forward Moved to lib;
 *   use A<string>::Name string(int, !0[]);    use A<string>::count field int;
 *
 * Everything is public unless it says otherwise. Types and members take the flags in sketch.c's table; `abstract`,
 * `newslot` and `final` make a method virtual. A type can also say `in Outer`, `inline LENGTH` and `byreflike`, and a
 * method `preserving`. An
 * override without a signature has that of its body. Names that start with System. are in the core library. Before a
 * type, `value` spells it as a value type and `spec` as a TypeSpec; #N is a class with the token N. After a type,
 * `const` is a modifier. */
#pragma once

#include "lib/metadata/module.h"

struct module *sketch_module(struct arena *arena, const char *name, const char *text);

/* A case file with `text` as the assembly `app`, and `library`, unless it is NULL, as its reference `lib`. */
struct bytes sketch_case(struct arena *arena, const char *text, const char *library);
