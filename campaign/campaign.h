/* A campaign: engines select inputs, real targets run them, and failures become findings and archives. */
#pragma once

#include "campaign/parents.h"
#include "harnesses/targets/crew.h"
#include "reports/store.h"

struct campaign_status {
    double seconds_left;
    double real_runs_per_second, model_runs_per_second;
    size_t findings, archives;
};

struct campaign_options {
    struct store *store;
    struct subject *const *subjects; /* what to fuzz, all installed; NULL-terminated */
    struct subject *const *guides;   /* the harnesses that the engines run; NULL-terminated */
    struct parents *parents;
    double seconds;
    unsigned jobs;
    uint64_t seed;
    bool minimize;
    bool programs, mutants; /* the kinds of input to search with */
    uint64_t forgotten;     /* known causes to treat as unknown */

    /* `notice` gets one line at a time, from any thread. `status` is called a few times a second. */
    void (*notice)(const char *line);
    void (*status)(const struct campaign_status *status);
};

/* Runs until the time is up or the runners are cancelled, and saves the report. Fails when the folder cannot be
 * written. `idle` tells whether no target could run at all. */
bool campaign_run(const struct campaign_options *options, bool *idle, GError **error);
