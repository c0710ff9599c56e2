/* The results that have more pages to give, each under its locator.
 *
 * A locator lasts for the org's timeout, by the calendar. Memory is bounded all the same: past a budget the
 * oldest go early, and those already read to their end have a far smaller budget than the rest. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/api/query/result.h"
#include "wire/record_id.h"

struct locator {
    char id[RECORD_ID_SIZE];
    struct soql_result *result;
    const struct auth_user *user;
    size_t page_size;
    int64_t expires_ms;
    GList link;
    struct locator_queue *queue;
};

struct locators;

struct locators *locators_new(struct api_org *org);
void locators_free(struct locators *locators);
void locators_clear(struct locators *locators);

/* Takes `result`. A locator is borrowed until the next call that is given `locators`. */
struct locator *locators_open(struct locators *locators, struct soql_result *result,
                              const struct auth_user *user, size_t page_size);

/* NULL if it is unknown, has expired or is another user's. */
struct locator *locators_find(struct locators *locators, const char *id, const struct auth_user *user);

/* Notes that the last page has been served. */
void locators_finish(struct locators *locators, struct locator *locator);
