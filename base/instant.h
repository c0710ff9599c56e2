/* Instants (ms since 1970, UTC) and durations (ms) as text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SECONDS(n) ((int64_t)(n)*1000)
#define MINUTES(n) (SECONDS(n) * 60)
#define HOURS(n) (MINUTES(n) * 60)
#define DAYS(n) (HOURS(n) * 24)

enum {
    INSTANT_DATE_LENGTH = 10,  /* 2026-01-05 */
    INSTANT_LOCAL_LENGTH = 23, /* 2026-01-05T10:00:00.000 */
    INSTANT_SIZE = 25,         /* with the Z and a NUL */
};

/* Writes "2026-01-05T10:00:00.000Z", clamped to the years 1 to 9999, and returns `text`. */
char *instant_format(int64_t epoch_ms, char text[INSTANT_SIZE]);

/* ISO 8601 with an optional fraction, and Z, +01:00 or +0100. Without a zone it is UTC. */
bool instant_parse(const char *text, int64_t *epoch_ms);

/* "2026-01-05", as that day's UTC midnight. */
bool instant_parse_date(const char *text, int64_t *epoch_ms);

/* "250ms", "1.5s", "5m", "1h30m", "4d" or "0". At most 100 years. */
bool instant_parse_duration(const char *text, int64_t *ms);

/* The inverse, such as "73h" or "1m30s"; the caller frees it. */
char *instant_format_duration(int64_t ms);

/* For a sentence, rounded to two units: "78 hours" or "1 minute and 30 seconds". The caller frees it. */
char *instant_spell_duration(int64_t ms);
