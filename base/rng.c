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
    /* Where each random digit goes in xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx. The y has only two random bits.
     */
    static const unsigned char places[] = {0,  1,  2,  3,  4,  5,  6,  7,  9,  10, 11, 12, 15, 16, 17, 19,
                                           20, 21, 22, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35};
    enum { PER_WORD = 16 };
    uint64_t bits = (rng_next(rng) & ~(UINT64_C(3) << 62)) | UINT64_C(2) << 62;

    memcpy(text, "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx", RNG_UUID_SIZE);
    for (size_t i = 0; i < sizeof places; i++, bits = i == PER_WORD ? rng_next(rng) : bits >> 4)
        text[places[i]] = "0123456789abcdef"[bits & 15];
}
