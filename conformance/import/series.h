/* Finds the values in a text that holds any number of them: one to a line, spread over lines, or among the
 * lines of a log. A value is JSON, XML or a printed map, and may be escaped as logs and CSV files do. */
#pragma once

#include "base/jw.h"
#include "base/node.h"

enum { SERIES_MAX_BYTES = 1 << 30 };

struct series_item {
    enum { SERIES_VALUE, SERIES_DAMAGE, SERIES_OTHER_LINE } kind;
    struct place place;
    json_t *value;        /* of SERIES_VALUE; the reader may change it, and takes a reference to keep it */
    const GError *damage; /* of SERIES_DAMAGE: what begins like a value and is none */
    const char *topic;    /* one that the line named before the value, or NULL */
    bool xml;
    bool untyped;  /* its numbers and booleans are text */
    bool fragment; /* it is a whole value inside a damaged one */
};

typedef void series_reader(const struct series_item *item, void *data);

/* `start` is the place of the text's first character. */
void series_parse(const char *text, struct place start, series_reader *reader, void *data);

/* Gives `reader` each value of a file, and fails at the first damaged JSON. */
bool series_read(const char *path, void (*reader)(json_t *value, void *data), void *data, GError **error);
