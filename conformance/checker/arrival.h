/* One event beside the text that a consumer made of it, for judging damage (damage.h, likeness.h).
 *
 * The text is all that the target accepted, or that changed in an observed sink, between this event and the
 * next. So a scenario that judges contents sends one event at a time. */
#pragma once

#include "base/journal.h"

struct arrival {
    const char *name; /* borrowed: what the scenario calls the event */
    json_t *payload;
    json_t *fields;    /* its business fields by path, such as BillingAddress.City, nulls included */
    json_t *leaves;    /* the strings in whatever part of the text is JSON */
    GString *text;     /* with the method and path of each call */
    GPtrArray *plains; /* the text, and what it becomes when up to two layers of escaping are undone */
    bool is_observed;  /* the text is from a sink, in which other rows may have moved */
    bool has_news;     /* the text has a marker that no event has carried, so a record was read */
};
typedef struct arrival Arrival;

/* `seq` is the event's `published` entry. */
struct arrival *arrival_read(const struct journal *journal, int64_t seq, const char *name);
void arrival_free(struct arrival *arrival);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrival, arrival_free)

/* The event's change type, or "" if it is no change event. Borrowed. */
const char *arrival_change_type(const struct arrival *arrival);

/* Whether the event carries this field as a diff. */
bool arrival_has_diff(const struct arrival *arrival, const char *path);

/* The text with the escapes of JSON and its kin undone. The caller frees it. */
char *arrival_unescape(const char *text);
