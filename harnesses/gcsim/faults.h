/* Planted faults: bugs from the runtime's history that `selftest` must find. Only the selftest variant has them. */
#pragma once

/* Names the one fault to switch on. With FAULT_LIST_REQUEST, the harness prints all names and exits. */
#define FAULT_VARIABLE "AOTSTRESS_FAULT"
#define FAULT_LIST_REQUEST "list"

#ifdef AOTSTRESS_PLANTED_FAULTS

enum fault { FAULT_SIGNED_BARRIER, FAULT_NONE };

const char *fault_name(enum fault fault);

/* The fault that the environment names. */
enum fault fault_selected(void);

#endif
