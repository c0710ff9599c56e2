/* Results on standard output. A terminal gets colour, unless NO_COLOR is set, and a line of progress that is
 * rewritten in place; anything else gets plain lines. */
#pragma once

#include "base/jw.h"

struct terminal {
    bool interactive, coloured;
    bool progress_shown;
    bool digests; /* what the scenarios have in common is said once, at the end (digest.h) */

    /* The command that runs one scenario again: what comes before its `--filter`, and what comes after. They
     * are borrowed, and may be NULL. */
    const char *rerun_head, *rerun_tail;
};

struct terminal terminal_open(void);
void terminal_progress(struct terminal *terminal, size_t ended, size_t total);
void terminal_progress_end(struct terminal *terminal);

/* One element of `scenarios`, with its failure in full. Those before it have been shown. */
void terminal_scenario(struct terminal *terminal, const json_t *scenarios, size_t index);

/* Names what failed once more, and ends with "N passed, N failed". */
void terminal_summary(struct terminal *terminal, const json_t *results);
