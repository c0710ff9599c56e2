/* Finds events in whatever text a consumer hands on, in any format.
 *
 * A marker is a word such as mk12s3n45x in one of an event's fields: letters and digits only, so that no
 * encoding changes it, and closed by its x, so that it can touch other text. A change event is also found by
 * its transaction key together with a record ID, and any other event by its event ID or replay ID. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* For the numbers of a scenario and of a step, and the text of a number within that step. */
#define MARKER_FORMAT "mk%us%un%sx"

/* The next marker at or after `text`, with its length; NULL if there is none. */
const char *marker_find(const char *text, size_t *length);

/* The text, with what each run of base64 in it stands for in its place, where that is text too. Queues take
 * their messages in that form. The caller frees it. */
char *marker_undo_base64(const char *text);

struct marker_index;
struct item;

struct marker_index *marker_index_new(void);
void marker_index_free(struct marker_index *index);

/* Borrows `item`. `entry` is its `published` entry. Returns whether it has a marker of its own. */
bool marker_index_add(struct marker_index *index, struct item *item, const json_t *entry);

/* What one text speaks of. */
struct marker_matches {
    GPtrArray *items;    /* possibly more than once each */
    GHashTable *records; /* the set of the record IDs that it holds, in their short form */
};

void marker_index_search(const struct marker_index *index, const char *text, struct marker_matches *matches);
/* A line of a sink may name a record only by the marker of an earlier change. */
void marker_index_add_marked_records(const struct marker_index *index, struct marker_matches *matches);
bool marker_matches_record(const struct marker_matches *matches, const char *record_id);
void marker_matches_clear(struct marker_matches *matches);
