/* The system calls at which the tree stops, and who handles each. */
#pragma once

#include "tracer/tree.h"

/* Installs the seccomp filter in the calling process, for good. Returns false with errno set. */
bool calls_install_filter(void);

/* The filter has stopped the thread at its call, for the reason `rule`. */
void calls_on_filtered(struct thread *thread, unsigned rule);

enum call_effect { CALL_OTHER, CALL_READS, CALL_WRITES, CALL_RENAMES };
enum call_effect calls_effect(const struct system_call *call);
