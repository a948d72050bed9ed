/* Picks the programs that are worth a compile. The model runs a program in a fraction of the time that a compiler
 * takes, so two are made for each one that is compiled, and the one that reaches the rarest parts of the model
 * wins. Half of the candidates are small changes to programs that once reached something rare. Threads can share a
 * breeder. */
#pragma once

#include "corpora/generate/generate.h"
#include "harnesses/targets/trial.h"

struct breeder;

enum { BREEDER_CANDIDATES = 2 };

/* `request` gives the framework and the abilities to do without. With one candidate there is no guidance. */
struct breeder *breeder_open(struct generate_request request, unsigned candidates);
void breeder_close(struct breeder *breeder);

/* A program and its predicted answers, in `arena`. */
struct trial breeder_next(struct breeder *breeder, struct arena *arena, struct rng *rng);

/* Tells it of a program that stopped the compiler. Such a one costs as much as hundreds of others, so programs that
 * have the parts in common with several of them are chosen less. */
void breeder_avoid(struct breeder *breeder, const struct test_case *program);

/* How many parts of the model its programs have reached. */
size_t breeder_parts(struct breeder *breeder);
