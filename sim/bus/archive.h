/* The bus's tables in the data folder of `serve --data`. Memory stays the one place that is read; these
 * functions copy each change to SQLite, inside whatever transaction is open, and do nothing without a folder.
 */
#pragma once

#include "sim/bus/state.h"

struct managed;
struct topic;

/* Creates the tables, or reads them back into an empty bus. */
bool archive_open(struct bus *bus, GError **error);
void archive_close(struct bus *bus);

/* Those that are new. */
void archive_schemas(struct bus *bus);

/* Call between bus_begin() and bus_end(). */
void archive_event(struct bus *bus, const struct event *event, const GPtrArray *topics);

/* The numbering, and the newest run of positions. */
void archive_positions(struct bus *bus);

/* So that the next process knows what had expired, whatever retention its org file asks for. */
void archive_retention(struct bus *bus, enum event_kind kind);

/* Which of the topic's events are gone. */
void archive_topic(struct bus *bus, const struct topic *topic);
void archive_rename(struct bus *bus, const char *name, const char *new_name);
void archive_purge(struct bus *bus, enum event_kind kind, int64_t horizon_ms);

/* Forgets the positions given out at or before `horizon_ms`. */
void archive_purge_positions(struct bus *bus, int64_t horizon_ms);

void archive_commit(struct bus *bus, const struct managed *managed);
int64_t archive_read_commit(struct bus *bus, const char *name);
