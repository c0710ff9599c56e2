/* What a consumer prints: journalled line by line and kept for the report, without the org's secrets. */
#pragma once

#include "base/journal.h"

enum {
    TRANSCRIPT_LINE_BYTES = 2000,    /* the rest of a line is left out */
    TRANSCRIPT_JOURNAL_LINES = 2000, /* later lines are not journalled */
    TRANSCRIPT_KEPT_BYTES = 32768,   /* about this much of its end is kept */
};

struct transcript {
    struct journal *journal;
    GRegex *secrets;
    GString *text;
    unsigned lines;
};

/* `variables` are those of variables.h. */
void transcript_init(struct transcript *transcript, struct journal *journal, const json_t *variables);
void transcript_clear(struct transcript *transcript);

/* Fits process_plan's `on_line`, with the transcript as `data`. */
void transcript_add(const char *line, bool is_error, void *data);
