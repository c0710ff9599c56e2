/* The ways in which an item comes by its fate, for the checker's own files only. */
#pragma once

#include "conformance/checker/model.h"

/* Whose fault a loss is. */
enum blame {
    BLAME_NOBODY,     /* the event was out of any consumer's reach */
    BLAME_PAYLOAD,    /* nobody could have read it, but it went unreported */
    BLAME_DOCUMENTED, /* the consumer's, in a way that the adapter's guide describes */
    BLAME_CONSUMER,
};

/* What a cause's text tells from the journal before its story. */
enum cause_context {
    CONTEXT_NONE,
    CONTEXT_REPEAT,   /* how it came to be accepted again */
    CONTEXT_PRESENT,  /* the gap that is open now */
    CONTEXT_CROSSING, /* the gap before the position passed it, and why the old position was given up */
    CONTEXT_PASSAGE,  /* what showed that an outside consumer's position had passed it */
    CONTEXT_EXPIRY,   /* the gap in which it expired, and the retention */
};

struct cause {
    const char *key;
    enum fate fate;
    enum blame blame;
    enum cause_context context;
    const char *story;   /* ends the text */
    const char *outside; /* in its place, where it says more than can be seen of an outside consumer */
    const char *advice;  /* what an outside consumer would have to do */
};

const struct cause *cause_of(const struct delivery *delivery, int64_t now_ms);

/* The outcome of one delivery. */
struct outcome cause_outcome(const struct delivery *delivery, int64_t now_ms);

/* Appends the outcomes of one inbox, as for checker_troubles(). */
void inbox_append_troubles(struct inbox *inbox, int64_t now_ms, GArray *outcomes);

/* Appends sentences on why the inbox has no subscription now, if it has none (cause_text.c). */
void cause_tell_present(const struct inbox *inbox, int64_t now_ms, GString *out);
