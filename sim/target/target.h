/* The mock target. Like the tutorial's, it journals every call and answers with one fixed reply, whatever it
 * is sent. Behind it stands a customer master, which is given each body that the mock accepts. */
#pragma once

#include "base/http_server.h"
#include "base/journal.h"

#define TARGET_PATH "/api/account-changes"

/* A GET here lists what the customer master holds. */
#define TARGET_CUSTOMERS_PATH "/api/customers"

struct faults;
struct object;
struct records;
struct target;

/* Borrows `journal`. Free the target after the faults and the server whose requests it may still hold. */
struct target *target_new(struct journal *journal);
void target_free(struct target *target);

/* Empties the customer master, for when the org is replaced. */
void target_reset(struct target *target);

/* Answers one request, past the faults at the point `target`. */
void target_serve(struct target *target, struct faults *faults, struct http_exchange *exchange);

/* Compares the org's records of `object` with the customer master, in every field that the master was ever
 * sent or that a record was given a value for, but for those `ignored`. Returns a sentence for each
 * difference, in a new array that owns them; or NULL if neither side has ever had such a record. */
GPtrArray *target_reconcile(const struct target *target, struct records *records, const struct object *object,
                            const GPtrArray *ignored);
