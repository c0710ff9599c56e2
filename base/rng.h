/* Seeded randomness: one seed gives the same numbers everywhere. Not for keys. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct rng {
    uint64_t state; /* the seed, to begin with */
};

enum { RNG_UUID_SIZE = 37 };

uint64_t rng_next(struct rng *rng);
uint64_t rng_below(struct rng *rng, uint64_t bound); /* `bound` is above 0 */

/* Fills `text` with `length` characters from `alphabet`, then a NUL. */
void rng_text(struct rng *rng, const char *alphabet, char *text, size_t length);

/* A lower-case version 4 UUID. */
void rng_uuid(struct rng *rng, char text[RNG_UUID_SIZE]);
