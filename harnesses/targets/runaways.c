#include "harnesses/targets/runaways.h"

#include "harnesses/targets/classify.h"

/* A few samples may all fall in what the loop calls, so the loop's function may be a little way up. */
enum { INNER_FRAMES = 3 };

struct runaways {
    GMutex lock;
    GHashTable *verdicts; /* by place */
};

struct runaways *runaways_create(void)
{
    struct runaways *runaways = g_new0(struct runaways, 1);
    g_mutex_init(&runaways->lock);
    runaways->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return runaways;
}

void runaways_free(struct runaways *runaways)
{
    g_mutex_clear(&runaways->lock);
    g_hash_table_unref(runaways->verdicts);
    g_free(runaways);
}

bool runaways_are_known(struct runaways *runaways)
{
    LOCKED(&runaways->lock);
    return g_hash_table_size(runaways->verdicts) > 0;
}

void runaways_add(struct runaways *runaways, const struct outcome *outcome)
{
    LOCKED(&runaways->lock);
    if (runaway_place(outcome) != NULL)
        g_hash_table_insert(runaways->verdicts, g_strdup(runaway_place(outcome)), GUINT_TO_POINTER(outcome->verdict));
}

static bool recognise(struct runaways *runaways, struct arena *arena, const char *place, struct outcome *outcome)
{
    LOCKED(&runaways->lock);
    void *verdict = g_hash_table_lookup(runaways->verdicts, place);
    if (verdict == NULL)
        return false;
    outcome->verdict = GPOINTER_TO_UINT(verdict);
    outcome->signature = runaway_signature(arena, outcome->verdict, place);
    return true;
}

bool runaways_recognise(struct runaways *runaways, struct arena *arena, struct outcome *outcome)
{
    const char *stack = g_strrstr(outcome->output, NATIVE_STACK);
    if (runaway_place(outcome) == NULL || stack == NULL)
        return false;
    bool known = recognise(runaways, arena, runaway_place(outcome), outcome);
    g_auto(GStrv) frames = g_strsplit(stack + strlen(NATIVE_STACK), "\n", -1);
    for (size_t index = 0; !known && index < INNER_FRAMES && frames[index] != NULL; index++)
        known = recognise(runaways, arena, g_strstrip(frames[index]), outcome);
    return known;
}
