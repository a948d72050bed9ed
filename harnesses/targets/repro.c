/* repro.sh: the definition's own commands, with what fetches the compiler and what recognises the failure. */
#include "harnesses/targets/classify.h"
#include "harnesses/targets/packages.h"
#include "harnesses/targets/recipe.h"
#include "harnesses/targets/script.h"
#include "harnesses/targets/scrub.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/program/driver.h"

#include <signal.h>

enum { SHORTEST_MARK = 4 };

static const char prologue[] =
    "# Exits 1 while this failure is there, 0 when it is gone, and 125 when it cannot run.\n"
    "cannot() {\n    printf 'repro.sh: %s\\n' \"$1\" >&2\n    exit 125\n}\n"
    "whole() { (CDPATH='' cd -- \"$1\" && pwd -P); }\n"
    "here=$(whole \"$(dirname -- \"$0\")\") && work=$(mktemp -d) || cannot 'there is no temporary folder'\n"
    "trap 'kill -KILL \"$child\" 2>/dev/null; rm -rf \"$work\"' EXIT\n"
    "trap 'exit 125' HUP INT TERM\n"
    "child=''\n"
    "mkdir \"$work/out\" && cp -R \"$here/case\" \"$work/case\" || cannot 'case/ must lie beside this script'\n\n";

/* The limits are the kit's: processor time, time asleep and resident memory, read from /proc ten times a second. */
static const char watch_function[] =
    "watch() {\n"
    "    \"$@\" >\"$work/log\" 2>&1 </dev/null &\n"
    "    child=$! limit='' asleep=0 last=0 tick=$(getconf CLK_TCK) page=$(getconf PAGESIZE)\n"
    "    while [ -z \"$limit\" ] && { read -r fields <\"/proc/$child/stat\"; } 2>/dev/null; do\n"
    "        set -- ${fields##*) }\n"
    "        [ \"$1\" != Z ] || break\n"
    "        [ \"$1\" != S ] || [ $((${12} + ${13})) != \"$last\" ] || asleep=$((asleep + 1))\n"
    "        last=$((${12} + ${13}))\n"
    "        [ $((last / tick)) -lt \"$seconds\" ] && [ $((asleep / 10)) -lt \"$seconds\" ] || limit='time'\n"
    "        [ $((${22} * page / 1048576)) -lt \"$megabytes\" ] || limit='memory'\n"
    "        sleep 0.1\n"
    "    done\n"
    "    [ -z \"$limit\" ] || kill -KILL \"$child\"\n"
    "    wait \"$child\" 2>/dev/null\n"
    "    status=$? child=''\n"
    "    head -n 200 \"$work/log\"\n"
    "    [ \"$status\" != 126 ] && [ \"$status\" != 127 ] || cannot 'the program did not start'\n"
    "    [ \"$status\" = 0 ]\n"
    "}\n"
    "printed() { grep -qaF -e \"$1\" \"$work/log\"; }\n\n";

/* A path outside the working folder keeps only its last part. */
static const char *public_word(struct arena *arena, const struct target *target, const char *word)
{
    static const char system_or_variable[] =
        "(?<![\\w.~}/])(?:~|(?!/(?:usr|bin|dev)/))(?:/(?:(?! [/-])[^/:;,@'\"\\n])+)+/(?=[^/])";
    g_autoptr(GRegex) folders = g_regex_new(system_or_variable, G_REGEX_RAW, 0, NULL);
    g_autofree char *shortened = g_regex_replace_literal(folders, scrub(arena, target, NULL, word), -1, 0, "", 0, NULL);
    return arena_string(arena, bytes_of(shortened == NULL ? "" : shortened));
}

static const char *user_command(struct arena *arena, const struct target *target, const char *assembly)
{
    struct buffer out = {.arena = arena};
    for (const char **word = target->command; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(public_word(arena, target, *word), "@@", -1);
        buffer_text(&out, word == target->command ? "" : " ");
        buffer_text(&out, parts[0] == NULL ? "''" : "");
        for (char **part = parts; *part != NULL; part++)
            buffer_format(&out, "%s%s", part == parts ? "" : assembly,
                          **part == '\0' ? "" : script_quote(arena, arena_string(arena, bytes_of(*part))));
    }
    return buffer_string(&out);
}

char *target_command_text(const struct target *target, const char *const *knobs, const struct test_case *test_case,
                          const struct outcome *outcome)
{
    ARENA_SCOPED(arena);
    const char *assembly = script_quote(&arena, arena_format(&arena, "case/%s", test_case->assembly.name));
    if (target->command != NULL)
        return g_strconcat(user_command(&arena, target, assembly), "\n", NULL);
    struct recipe recipe = recipe_for(&arena, target, knobs, test_case, outcome);
    struct buffer out = {.arena = &arena};
    buffer_format(&out, "%s%s", recipe.files, recipe.variables);
    VECTOR_EACH (step, recipe.builds)
        buffer_format(&out, "%s\n", step->command);
    buffer_text(&out, recipe.functions);
    VECTOR_EACH (step, recipe.runs)
        buffer_format(&out, "# The %s:\n(set --; " RECIPE_FOLDERS "\n%s)\n", step->name, step->command);
    return g_strdup(scrub(&arena, recipe.target, NULL, buffer_string(&out)));
}

static void add_fetch(struct buffer *out, const struct target *target)
{
    buffer_format(out,
                  "PACKAGES=${PACKAGES:-${XDG_CACHE_HOME:-$HOME/.cache}/aotstress/packages}\n"
                  "package() {\n"
                  "    [ ! -e \"$PACKAGES/$1/.nupkg.metadata\" ] || return 0\n"
                  "    command -v dotnet >/dev/null || cannot 'it needs the .NET SDK to fetch the compiler'\n"
                  "    mkdir -p \"$PACKAGES\" && PACKAGES=$(whole \"$PACKAGES\")\n"
                  "    cat >\"$work/fetch.csproj\" <<'END_OF_FILE'\n%sEND_OF_FILE\n"
                  "    (cd \"$work\" && %s) >&2 || cannot 'dotnet restore failed'\n"
                  "}\n",
                  packages_project(out->arena, (const struct target *[]){target, NULL}), packages_command);
}

static void add_folder(struct buffer *out, const struct target *target, const struct folder *folder)
{
    struct arena *arena = out->arena;
    const char *name = folder->name, *inside = folder->inside[0] == '\0' ? "" : script_quote(arena, folder->inside);
    g_autofree char *package = g_ascii_strdown(folder->origin, -1);
    const char *origin =
        script_quote(arena, folder->kind == FOLDER_PACKAGE ? arena_format(arena, "%s/%s", package, target->version)
                                                           : folder->origin);
    if (folder->kind == FOLDER_PACKAGE)
        buffer_format(out, "[ -n \"$%s\" ] || {\n    package %s\n    %s=$PACKAGES/%s%s\n}\n", name, origin, name,
                      origin, inside);
    if (folder->kind == FOLDER_PROGRAM)
        buffer_format(out, "[ -n \"$%s\" ] || ! found=$(command -v %s) || %s=$(dirname \"$(realpath \"$found\")\")%s\n",
                      name, origin, name, inside);
    if (folder->kind == FOLDER_HARNESSES)
        buffer_format(out, "%s=${%s:-build/harnesses}\n", name, name);
    buffer_format(out, "[ -d \"$%s\" ] && %s=$(whole \"$%s\") || cannot 'set %s to its folder'\n", name, name, name,
                  name);
}

static void add_folders(struct buffer *out, const struct target *target)
{
    if (target->folders.count > 0)
        buffer_text(out, "# To try another build, set the variables of these folders.\n");
    if (target->packaged)
        add_fetch(out, target);
    VECTOR_EACH (folder, target->folders)
        add_folder(out, target, folder);
    if (target->setup != NULL)
        buffer_format(out,
                      "SETUP=$work/setup\nmkdir \"$SETUP\"\n(\nset -e\ncd \"$SETUP\"\n%s) >&2\n"
                      "[ $? = 0 ] || cannot 'the set-up failed'\n",
                      script_setup(out->arena, target));
    buffer_text(out, "\n");
}

static void add_renaming(struct buffer *out, const char *name)
{
    const char *seen = script_file_name(out->arena, name);
    if (strcmp(seen, name) != 0)
        buffer_format(out, "mv \"$work\"/case/%s \"$work\"/case/%s\n", script_quote(out->arena, name),
                      script_quote(out->arena, seen));
}

/* A harness reads the whole case from one file. */
static void add_footer(struct buffer *out, const struct test_case *test_case)
{
    enum { BYTES_PER_LINE = 24 };
    struct bytes footer = bytes_from(case_encode(out->arena, test_case), test_case->assembly.contents.size);
    if (footer.size == 0)
        return;
    const char *file = script_quote(out->arena, test_case->assembly.name);
    buffer_format(out, "chmod u+w \"$work\"/case/%s\n{", file);
    for (size_t offset = 0; offset < footer.size; offset++)
        buffer_format(out, "%s\\%03o%s", offset % BYTES_PER_LINE == 0 ? "\n    printf '" : "", footer.data[offset],
                      (offset + 1) % BYTES_PER_LINE == 0 || offset + 1 == footer.size ? "'" : "");
    buffer_format(out, "\n} >>\"$work\"/case/%s\n", file);
}

static void add_stages(struct buffer *out, const struct recipe *recipe)
{
    const struct target *target = recipe->target;
    buffer_format(out,
                  "cd \"$work\" || exit 125\n%sstage() {\n    watch env -i PATH=" SCRIPT_PATH
                  " LC_ALL=C.UTF-8 HOME=\"$work/out\" TMPDIR=\"$work/out\"",
                  recipe->files);
    VECTOR_EACH (folder, target->folders)
        buffer_format(out, " %s=\"$%s\"", folder->name, folder->name);
    buffer_format(out, "%s sh \"$1.sh\"\n}\n", target->setup == NULL ? "" : " SETUP=\"$SETUP\"");
    VECTOR_EACH (step, recipe->runs)
        buffer_format(out,
                      "cat >%s.sh <<'END_OF_FILE'\n%s%sset --\n" RECIPE_FOLDERS "\nexec >%s.txt\n%s\nEND_OF_FILE\n",
                      step->name, recipe->variables, recipe->functions, step->name, step->command);
    struct buffer calls = {.arena = out->arena};
    VECTOR_EACH (step, recipe->builds) {
        buffer_format(out, "cat >%s.sh <<'END_OF_FILE'\n%sexec %s\nEND_OF_FILE\n", step->name, recipe->variables,
                      step->command);
        buffer_format(&calls, "%sstage %s", calls.size > 0 ? " && " : "", step->name);
    }
    if (calls.size != 0)
        buffer_format(out, "%s%s\n", buffer_string(&calls),
                      recipe->runs.count == 0 ? "" : " || cannot 'it no longer compiles'");
}

/* Each side's file gets a last line that says how it ended. */
static void add_comparison(struct buffer *out, const struct test_case *test_case)
{
    buffer_text(out, "\nrun() {\n    stage \"$1\"\n    thrown=''\n"
                     "    [ \"$status\" = 0 ] || thrown=$(grep -aoE '[[:alnum:]_.]+Exception' log | head -n 1)\n"
                     "    echo \"[${limit:+$limit limit, }${thrown:-status $status}]\" >>\"$1.txt\"\n}\n"
                     "run reference\n");
    if (driver_is_present(test_case))
        buffer_text(out, "grep -q ': ' reference.txt || cannot 'the reference did not run'\n");
    buffer_text(out, "run target\nif ! cmp -s reference.txt target.txt; then\n"
                     "    diff -a -u reference.txt target.txt | head -n 200\n"
                     "    echo 'repro.sh: it still fails' >&2\n    exit 1\nfi\n"
                     "echo 'repro.sh: this failure is gone' >&2\n");
}

/* The last line of the output that says how the stage ended. */
static const char *find_ending(struct arena *arena, const char *output)
{
    const char *ending = g_strrstr(arena_format(arena, "\n%s", output), "\n[");
    return ending == NULL ? "" : ending + 1;
}

static void add_status_test(struct buffer *out, const char *ending)
{
    if (g_str_has_prefix(ending, "[time limit]") || g_str_has_prefix(ending, "[memory limit]")) {
        /* Which limit a runaway meets first depends on the machine. */
        buffer_text(out, "[ -n \"$limit\" ]");
        return;
    }
    buffer_text(out, "[ -z \"$limit\" ] && ");
    if (g_str_has_prefix(ending, ENDING_EXIT)) {
        buffer_format(out, "[ \"$status\" = %ld ]", strtol(ending + strlen(ENDING_EXIT), NULL, 10));
        return;
    }
    int signal = 1;
    while (signal <= SIGSYS &&
           !g_str_has_prefix(ending, arena_format(out->arena, ENDING_SIGNAL "%s]", sigabbrev_np(signal))))
        signal++;
    if (signal > SIGSYS)
        buffer_text(out, "[ \"$status\" != 0 ]");
    else if (signal == SIGABRT)
        buffer_format(out, "[ \"$status\" = %d ]", PROCESS_SIGNALLED + SIGABRT);
    else /* A runtime's handler may turn the fault into an abort. */
        buffer_format(out, "{ [ \"$status\" = %d ] || [ \"$status\" = %d ]; }", PROCESS_SIGNALLED + signal,
                      PROCESS_SIGNALLED + SIGABRT);
}

/* sh has no PCRE and no tracer. It checks the status, and each piece of the signature that the program printed. */
static void add_verdict(struct buffer *out, const struct outcome *outcome)
{
    struct arena *arena = out->arena;
    const char *ending = find_ending(arena, outcome->output);
    const char *printed =
        arena_string(arena, bytes_slice(bytes_of(outcome->output), 0, strlen(outcome->output) - strlen(ending)));
    buffer_text(out, "\nif ");
    add_status_test(out, ending);
    g_auto(GStrv) marks = g_regex_split_simple(": | in |, |(?<!\\w)" SIGNATURE_MASK "(?!\\w)|\\\\x..|\\$\\w+|~",
                                               text_line(arena, bytes_of(outcome->signature)), G_REGEX_RAW, 0);
    for (char **mark = marks; *mark != NULL; mark++)
        if (strlen(g_strstrip(*mark)) >= SHORTEST_MARK && strstr(printed, *mark) != NULL &&
            strstr(ending, " limit]") == NULL)
            buffer_format(out, " &&\n    printed %s", script_quote(arena, *mark));
    buffer_text(out, "; then\n    echo 'repro.sh: it still fails' >&2\n    exit 1\nfi\n"
                     "echo \"repro.sh: this failure is gone (status $status)\" >&2\n");
}

char *target_repro_script(const struct target *target, const char *const *knobs, const struct test_case *test_case,
                          const struct outcome *outcome)
{
    ARENA_SCOPED(arena);
    struct buffer out = {.arena = &arena};
    const char *version = target_version(target);
    buffer_format(&out, "#!/bin/sh\n# %s%s%s, %s: %s\n%s", target->name, version[0] == '\0' ? "" : " ", version,
                  verdict_name(outcome->verdict), text_line(&arena, bytes_of(outcome->signature)), prologue);
    struct recipe recipe = recipe_for(&arena, target, knobs, test_case, outcome);
    add_folders(&out, recipe.target);
    buffer_format(&out, "seconds=%.0f megabytes=%" G_GUINT64_FORMAT "\nulimit -c 0\n%s%s",
                  script_seconds(target, test_case), script_megabytes(target, test_case), script_stack_limit,
                  watch_function);
    if (target->definition->model)
        add_footer(&out, test_case);
    add_renaming(&out, test_case->assembly.name);
    VECTOR_EACH (reference, test_case->references)
        add_renaming(&out, reference->name);
    if (target->command == NULL) {
        add_stages(&out, &recipe);
    } else {
        const char *assembly = arena_format(&arena, "\"$work\"/case/%s",
                                            script_quote(&arena, script_file_name(&arena, test_case->assembly.name)));
        buffer_format(&out, "# Paths outside the working folder have lost their folders.\nwatch %s\n",
                      user_command(&arena, target, assembly));
    }
    if (recipe.runs.count != 0)
        add_comparison(&out, test_case);
    else
        add_verdict(&out, outcome);
    return g_strdup(scrub(&arena, &(struct target){0}, NULL, buffer_string(&out)));
}
