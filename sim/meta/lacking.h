/* Child relationships that a real org has, and whose objects are not simulated. */
#pragma once

#include <stdbool.h>

struct meta;
struct object;

struct lacking_child {
    const char *relationship;
    const char *object;  /* for a kind that each object has of its own, Account's */
    const char *sibling; /* the parent has it if it has this child relationship; NULL for any parent */
    bool is_described;
};

/* Ends with a row of zeros. */
extern const struct lacking_child lacking_children[];

/* The feature that is not simulated to which that child relationship of `parent` belongs, or NULL. */
const char *lacking_child_feature(const struct meta *meta, const struct object *parent,
                                  const char *relationship);
