/* The Scheduler tab: on which days, and at what times of those days, something runs. */
#pragma once

#include "base/shape.h"

#include <jansson.h>

#define SCHEDULE_NEVER INT64_MAX

extern const struct shape schedule_shape;

/* A new reference to `node` without the Scheduler tab's two choices, where they only group other keys. */
struct node *schedule_ungroup(const struct node *node);

/* The tab's labels for a key, as struct screen wants them. */
const char *schedule_labels_of(const char *name);

/* Adds those labels and the groups to `schema`, the JSON Schema of `schedule_shape`. */
void schedule_describe_labels(json_t *schema);

struct schedule {
    GTimeZone *zone;
    int64_t only_day_ms; /* the UTC midnight of `on`, or -1 */
    unsigned weekdays;   /* bit 0 is Monday; 0 is any */
    int day_of_month;    /* 0 is any */
    int first_s, last_s; /* on the zone's clock, from midnight */
    int64_t every_ms;    /* 0 runs once, at `first_s` */
    bool from_start;     /* a bare `every`, which knows no days and counts from the start */
};

/* Reads a node that has passed schedule_shape. The caller owns the result. */
struct schedule *schedule_read(const struct node *node, GError **error);
void schedule_free(struct schedule *schedule);

/* The first firing after `now_ms` for a channel that started at `start_ms`, or SCHEDULE_NEVER. A time that
 * the clocks skip fires when they jump, and one that they repeat fires once. */
int64_t schedule_next(const struct schedule *schedule, int64_t start_ms, int64_t now_ms);
