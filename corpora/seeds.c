#include "corpora/seeds.h"

const struct embedded_file *seeds_all(struct arena *arena)
{
    (void)arena;
    return embedded_seeds;
}
