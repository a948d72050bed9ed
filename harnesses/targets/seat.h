/* Work for a crew's jobs. A seat is what one job keeps between tasks. */
#pragma once

#include "harnesses/targets/crew.h"

struct seat;

typedef void seat_work(struct seat *seat, void *item);

/* Calls `work` for each item of an array, several at a time, and waits for all. */
void crew_share(struct crew *crew, seat_work *work, void *items, size_t item_size, size_t count);

struct runner *seat_runner(struct seat *seat, const struct target *target);

/* Makes a rejection VERDICT_WRONGLY_REJECTED where crew_run says that it is. */
void seat_review_rejection(struct seat *seat, const struct subject *subject, const struct test_case *test_case,
                           struct outcome *outcome);
