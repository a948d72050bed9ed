/* The places where impatient runs of one target have reached a limit. Threads can share one. */
#pragma once

#include "lib/base/arena.h"
#include "lib/case/outcome.h"

struct runaways;

struct runaways *runaways_create(void);
void runaways_free(struct runaways *runaways);

bool runaways_are_known(struct runaways *runaways);

/* Ignores an outcome that did not reach a limit, or has no place. */
void runaways_add(struct runaways *runaways, const struct outcome *outcome);

/* If a run that was cut short was stuck in a known place, gives it the verdict and signature that go with that. */
bool runaways_recognise(struct runaways *runaways, struct arena *arena, struct outcome *outcome);
