/* The user's cache of compilers, which `dotnet restore` fills. */
#pragma once

#include "harnesses/targets/definition.h"
#include "lib/base/embedded.h"

#define SDK_ADVICE "install the .NET SDK (https://dot.net/download), then run `aotstress targets install`"

/* The runtime version that the newest SDK on PATH picks, or NULL without one. */
const char *sdk_default_version(struct arena *arena);

/* Whether it is MAJOR.MINOR.PATCH with an optional lower-case pre-release label, and so harmless anywhere. */
bool package_version_is_valid(const char *version);

/* NULL unless the package is there in whole. */
const char *package_folder(struct arena *arena, const char *package, const char *version);

/* The project file that fetches the packages of these targets, and the shell command that restores it. The command
 * reads fetch.csproj in the working folder, and fills $PACKAGES. */
const char *packages_project(struct arena *arena, const struct target *const *targets);
extern const char packages_command[];

/* A file that a [setup] may ask for, or NULL. */
const struct embedded_file *setup_file(const char *name);

/* Where the result of a [setup] goes. The name changes with all that goes into it, and it appears only when whole. */
const char *setup_folder(struct arena *arena, const struct target *target);

/* Fetches the packages of a NULL-terminated list of targets, in one restore. */
bool packages_fetch(const struct target *const *targets, GError **error);

/* Runs the [setup] of a target whose folders are all there, unless another process has done so meanwhile. */
bool setup_build(const struct target *target, GError **error);
