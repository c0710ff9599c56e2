/* Compares an org with the customer master, field by field. */
#pragma once

#include "sim/target/customer_master.h"

struct object;
struct records;

/* As target_reconcile(). */
GPtrArray *reconcile(const struct customer_master *master, struct records *records,
                     const struct object *object, const GPtrArray *ignored);
