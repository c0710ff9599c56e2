/* One page of a query's result, cut into the messages of the guide. Any bytes are safe to give it. */
#pragma once

#include "sender/source/children.h"

struct page {
    char *body;
    int64_t total_size;
    char *next_url; /* NULL on the last page */
    char *object;
    struct span_walk record; /* the first that is not yet in a message */
    bool has_records;
    struct children children;
    const char *problem; /* why its child lists cannot be followed, or NULL */
};

/* Copies `body`, which a NUL follows. False if that is no query result; the page must be cleared either way.
 */
bool page_read(struct page *page, const char *body, size_t size);
void page_clear(struct page *page);

/* Writes the next message, of at most `limit` records, and returns how many it has. `for_xml` gives the JSON
 * that stands for the inside of the XML form's QueryResult element. No child list may be missing a part.
 * `rows`, unless it is NULL, becomes the members `object` and `rows` of a `selected` entry. */
size_t page_write(struct page *page, GString *out, size_t limit, bool for_xml, GString *rows);
