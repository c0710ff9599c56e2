/* SplitMix64. GRand would cost 2.5 KB of state and a seeding pass for every world. */
#include "base/rng.h"

#include <string.h>

uint64_t rng_next(struct rng *rng)
{
    uint64_t mixed = rng->state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    return rng_next(rng) % bound;
}

void rng_text(struct rng *rng, const char *alphabet, char *text, size_t length)
{
    size_t letters = strlen(alphabet);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[(rng_next(rng) >> 32) * letters >> 32];
    text[length] = '\0';
}

void rng_uuid(struct rng *rng, char text[RNG_UUID_SIZE])
{
    static const char pattern[RNG_UUID_SIZE] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    uint64_t bits = 0;

    memcpy(text, pattern, sizeof pattern);
    for (unsigned i = 0, used = 0; text[i]; i++) {
        if (text[i] != 'x' && text[i] != 'y')
            continue;
        bits = used++ % 16 ? bits >> 4 : rng_next(rng);
        text[i] = "0123456789abcdef"[text[i] == 'y' ? 8 | (bits & 3) : bits & 15];
    }
}
