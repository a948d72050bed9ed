/* Tests that an oracle can fail. */
#pragma once

/* Runs `action` in a child process, which must abort with exactly this claim. */
void assert_oracle_fails(void (*action)(const void *argument), const void *argument, const char *claim);
